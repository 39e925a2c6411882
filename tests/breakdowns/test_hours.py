"""Views by hour, from daily files."""

import random

import pandas as pd
import pytest

from tests.kit import cli
from tests.kit.dumps import QUICK, noise
from tests.kit.server import DumpServer
from tests.kit.source import row
from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.breakdowns import files
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.pageview_hours import read_hours
from wiki_attention.formats.pageview_seek import Row, find_titles
from wiki_attention.sources.folder import FolderSource

DAY = "2024-01-05", "2024-01-05"
OTTER = [
    row("Otter", 10, {1: 100, 24: 300}),
    row("Otter", 10, {1: 600}, "mobile-web"),
    row("Otters", 11, {13: 100}),
    row("otter", None, {2: 10}, "mobile-app"),
]
HOURS = [700, 10, *[0] * 10, 100, *[0] * 10, 300]


def large(lines):
    return [*noise("de.wikipedia", 2), *sorted([*noise("en.wikipedia", 2), *lines]), *noise("fr.wikipedia", 4)]


def opened(source, file):
    return Bzip2File(FolderSource(source.root).find(file.relative_to(source.root).as_posix()))


def test_a_day_has_24_rows(otters, source):
    source.views(DAY[0], OTTER)
    frame = otters.views("Otter", *DAY, by="hour")
    assert frame["views"].tolist() == HOURS
    assert frame["period"].tolist() == list(pd.date_range(DAY[0], periods=24, freq="h"))
    assert frame["period"].dtype == otters.views("Otter", *DAY)["period"].dtype
    assert set(frame["status"]) == {"complete"}
    assert "Hours are in UTC" in otters.methods(of=frame)
    printed = cli("views", "Otter", "--by", "hour", "--start", DAY[0], "--end", DAY[0], "--config", source.config)
    assert printed.stdout.splitlines()[13] == "2024-01-05T12:00,Otter,100,complete,2024-01-05"


def test_views_that_the_file_lacks_are_a_named_row(otters, source):
    source.views(DAY[0], [*OTTER[:2], row("Otters", 99, {3: 7})])  # That title is another page's.
    frame = otters.views("Otter", *DAY, by="hour")
    assert frame["views"].tolist() == [700, *[0] * 22, 300, 110]
    assert frame["status"].tolist() == ["partial"] * 24 + ["hour_unknown"]


def test_hours_that_cannot_be_had_are_empty(otters, source):
    source.views("2024-01-01", OTTER)
    frame = otters.views(["Otter", "Alien: Romulus"], "2024-01-01", "2024-01-02", by="hour")
    unknown = frame[24:]
    assert unknown["views"].dropna().tolist() == [1110, 4, 4]
    assert unknown["status"].value_counts().to_dict() == {"missing": 72, "hour_unknown": 3}
    assert "no such file for 2024-01-02" in source.messages.text
    with pytest.raises(WikiAttentionError, match=r"pageviews-20240105-user\.bz2.*Only daily files"):
        otters.views("Otter", *DAY, by="hour")


def test_online_hours_come_from_the_source(api, enwiki, source):
    source.views(DAY[0], [row("Lutra", 7, {2: 10}), row("Otter", 7, {24: 100})])
    frame = api.project(source.home / "data", source=str(source.root)).views("Otter", *DAY, by="hour", online=True)
    assert frame["views"].tolist() == [0, 10, *[0] * 21, 100]


@pytest.mark.parametrize("damage", ["cut", "row"])
def test_a_damaged_file_leaves_nothing(otters, source, damage):
    file = source.views(DAY[0], [OTTER[0].replace("X300", "Z300")] if damage == "row" else OTTER)
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(DamagedFileError, match=r"20240105-user\.bz2: (it is cut|the row of Otter)"):
        otters.views("Otter", *DAY, by="hour")
    assert not [*source.home.glob("data/**/hours/*"), *source.home.glob("data/**/drafts/*")]


def test_every_title_is_found_wherever_it_lies(source):
    quoted = row('"\\"Weird_Al\\"_Yankovic"', 5, {4: 9})
    lines = [*noise("de.wikipedia", 1), quoted, *noise("en.wikipedia", 3)]
    file = opened(source, source.views(DAY[0], [line for line in lines if line[-2] < "Y"], level=1))
    ours = [line.split() for line in noise("en.wikipedia", 3) if line[-2] < "Y"]
    chosen = {each[1]: ord(each[-1][0]) - 65 for each in [ours[0], ours[-1], *random.Random(0).sample(ours, 6)]}
    for title, hour in (chosen | {'"Weird_Al"_Yankovic': 3}).items():
        (span,) = find_titles(file, [Row(b"en.wikipedia", title.encode())])
        assert span.end - span.start < file.whole.end / 3
        assert read_hours(file, "en.wikipedia", [title], [span], 1)["hour"].to_pylist() == [hour]


def test_a_server_sends_a_small_part_once(otters, source, monkeypatch):
    size = source.views(DAY[0], large(OTTER), level=1).stat().st_size
    server = DumpServer(source.root)
    try:
        project = source.project(source=server.url, retry=QUICK)
        assert project.views("Otter", *DAY, by="hour")["views"].tolist() == HOURS
        assert 0 < sum(each.sent for each in server.requests) < size / 3
        server.requests.clear()
        assert project.views("Otter", *DAY, by="hour")["views"].tolist() == HOURS
        assert not server.requests

        # A server that ignores ranges would send the whole file.
        server.ranges = False
        source.views("2024-01-06", large(OTTER), level=1)
        monkeypatch.setattr(files, "LARGE_BYTES", size - 1)
        with pytest.raises(WikiAttentionError, match="--download"):
            project.views("Otter", "2024-01-06", "2024-01-06", by="hour")
    finally:
        server.stop()


def test_a_file_out_of_order_is_read_whole(otters, source):
    lines = [*noise("en.wikipedia", 2), *OTTER]
    source.views(DAY[0], random.Random(0).sample(lines, len(lines)), level=1)
    assert otters.views("Otter", *DAY, by="hour")["views"].tolist() == HOURS
    assert "not in order" in source.messages.text


def test_real_lines(real, source):
    lines = (real / "why" / "pageview_complete_en_daily_lines.txt").read_text(encoding="utf-8").splitlines()
    file, titles = opened(source, source.views(DAY[0], lines)), [line.split()[1] for line in lines]
    table = read_hours(file, "en.wikipedia", titles, [file.whole], 1)
    assert sum(table["views"].to_pylist()) == sum(int(line.split()[-2]) for line in lines)
