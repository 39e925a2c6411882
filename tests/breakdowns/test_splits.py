"""Views by title and by device, which need no further file."""

import pandas as pd
import pytest

from tests.kit import cli
from tests.kit.api_fixtures import daily
from tests.kit.source import row
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.stored import title_rows

JANUARY = "2024-01", "2024-01"


def parts(frame):
    return list(zip(frame["part"], frame["views"], strict=True))


@pytest.mark.parametrize("few_rows", [0, 100])
def test_titles_include_redirects_and_rows_without_an_id(otters, monkeypatch, few_rows):
    monkeypatch.setattr(title_rows, "_FEW_ROWS", few_rows)
    frame = otters.views("Otter", *JANUARY, by="month", split="title")
    assert parts(frame) == [("Otter", 31 * 1010), ("Otters", 3100)]
    assert frame["share"].tolist() == pytest.approx([1010 / 1110, 100 / 1110])
    assert set(frame["status"]) == {"complete"}


def test_rows_without_a_count_stay_empty_and_a_quiet_day_is_zero(otters):
    frame = otters.views(["Alien: Romulus", "Nothing"], "2024-01-31", "2024-02-01", split="title")
    assert frame["status"].tolist() == ["complete", "missing", "unknown", "unknown"]
    assert frame["views"].tolist() == [0, pd.NA, pd.NA, pd.NA]
    assert frame["part"].isna().all()
    assert otters.views("Nothing", *JANUARY, by="month", split="country")["status"].tolist() == ["unknown"]


def test_devices_of_a_month_are_exact(otters):
    frame = otters.views(["Otter", "Alien: Romulus"], *JANUARY, by="month", split="device")
    assert parts(frame) == [("mobile", 31 * 610), ("desktop", 31 * 500), ("desktop", 6), ("mobile", 2)]


def test_a_device_that_the_store_lacks_is_the_rest_and_not_zero(otters, source):
    frame = otters.views(["Otter", "Alien: Romulus"], "2024-01-02", "2024-01-02", split="device")
    assert parts(frame) == [("mobile", 600), ("desktop", 400), ("[rest]", 110), ("[rest]", 4)]
    assert set(frame["status"]) == {"partial"}
    assert "device of some views is not known" in source.messages.text


def test_a_source_without_mobile_views_gives_no_row_for_them(small):
    project = small.project()
    project.ingest()
    assert parts(project.views("Otter", *JANUARY, by="month", split="device")) == [("desktop", 155)]
    with pytest.raises(WikiAttentionError, match="only a snapshot"):
        project.views("Otter", split="title")


def test_devices_keep_to_the_access_filter(small):
    lines = [
        row("Otter", 10, {1: views}, access)
        for access, views in (("desktop", 1), ("mobile-app", 20), ("mobile-web", 300))
    ]
    small.views("2024-01", lines)
    project = small.project(pageviews={"access": ["desktop", "mobile-app"]})
    project.snapshot()
    project.ingest()
    assert parts(project.views("Otter", *JANUARY, by="month", split="device")) == [("mobile", 20), ("desktop", 1)]


def test_online(online, enwiki):
    enwiki.view("Otter", daily("2024-01-01", "2024-03-31", 50), "mobile-web")
    asked = "Otter", "2024-01-01", "2024-02-29"
    by_title = online.views(*asked, by="month", split="title", online=True)
    assert parts(by_title) == [("Otter", 31 * 150), ("Lutra", 310), ("Otter", 29 * 150), ("Lutra", 290)]
    by_device = online.views(*asked, by="month", split="device", online=True)
    assert parts(by_device) == [("desktop", 3410), ("mobile", 1550), ("desktop", 3190), ("mobile", 1450)]


def test_command_line(otters, source):
    asked = "views", "Otter", "--start", "2024-01-05", "--end", "2024-01-05", "--config", source.config
    lines = cli(*asked, "--split", "title").stdout.splitlines()
    assert lines[0] == "period,title,part,views,share,status"
    assert lines[2].startswith("2024-01-05,Otter,Otters,100,0.09")
    assert "no chart" in cli(*asked, "--split", "title", "--chart", source.home / "a.png", status=2).stderr


@pytest.mark.parametrize(
    "options",
    [
        {"split": "title", "by": "hour"},
        {"split": "referrer", "by": "week"},
        {"split": "device", "baseline": True},
        {"by": "hour", "per_million": True},
    ],
)
def test_options_that_do_not_go_together(otters, options):
    with pytest.raises(UsageError):
        otters.views("Otter", **options)


def test_period_has_one_type_in_pandas(otters):
    frames = [otters.views("Otter", *JANUARY, by=by) for by in ("day", "week", "month", "year")]
    frames.append(otters.totals(*JANUARY, by="month"))
    assert len({frame["period"].dtype for frame in frames}) == 1
    assert {frame["period"][0] for frame in frames} == {pd.Timestamp("2024-01-01")}
