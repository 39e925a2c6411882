import gzip
import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import cli
from tests.older_tools.hourly import cut, put, put_day
from wiki_attention.base.errors import DamagedFileError, UsageError
from wiki_attention.formats import hourly
from wiki_attention.formats.hourly_codes import project_codes
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import padded
from wiki_attention.formats.title_stems import StemFilter, title_stems
from wiki_attention.formats.titles import canonical_titles, clean_title
from wiki_attention.ingest import hourly_choice
from wiki_attention.older_tools import verify_files
from wiki_attention.older_tools.redirect_map import normal_titles
from wiki_attention.sources.hourly_files import by_hour, hour_of, in_folder


def read(path, project="en"):
    reader = hourly.HourReader(path, path.name, project_codes(project))
    rows = [
        (batch.text[start:end].tobytes().decode(), int(views))
        for batch in reader
        for start, end, views in zip(*batch[1:4], strict=True)
    ]
    return rows, reader.report


@pytest.mark.parametrize(
    ("project", "views"),
    [
        ("en", 7 + 3 + 100 + 1000),
        ("en.wikipedia.org", 1110),
        ("en.m", 3),
        ("en.wiktionary", 9 + 20),
        ("EN.b", 1),
        ("commons.wikimedia", 40 + 2),
        ("wikidata", 50 + 5),
        ("zh-classical.wikivoyage", 6),
    ],
)
def test_a_project_is_its_desktop_and_mobile_codes(tmp_path, project, views):
    counts = {
        "en": 7, "en.m": 3, "en.m.d": 9, "en.d": 20, "en.b": 1, "en.zero": 100, "EN": 1000, "en.mw": 9999, "en2": 9999,
        "commons.m": 40, "commons.m.m": 2, "www.wd": 50, "m.wd": 5,
        "zh-classical.zero.voy": 6, "zh-classical.zero.v": 8,
    }  # fmt: skip
    path = put(tmp_path, "20150101-010000", *(f"{code} Flu {count} 0" for code, count in counts.items()))
    assert read(path, project)[1].views == views


def test_a_wrong_project_is_refused():
    with pytest.raises(UsageError, match="not a project"):
        project_codes("en.wikipaedia")


def test_odd_lines_are_repaired_or_counted(tmp_path):
    lines = [
        "en  5 0",
        "en A 1 0\r",
        "",
        "en Apollo 11 5 0",
        "en B x 0",
        "en C 1",
        "en D 9999999999 0",
        "en Sea otter 2 0",
    ]
    rows, report = read(put(tmp_path, "20120101-010000", *lines))
    assert rows == [("A", 1), ("Apollo 11", 5), ("Sea otter", 2)]
    assert report.faults == {"unreadable": (4, 1), "repaired": (2, 4)}


def test_only_pageviews_files_quote(tmp_path):
    lines = r'en "\"Weird_Al\"_Yankovic" 1 0', 'en "Heroes" 2 0'
    assert read(put(tmp_path, "pageviews-20240101-010000.gz", *lines))[0] == [
        ('"Weird_Al"_Yankovic', 1),
        ('"Heroes"', 2),
    ]


def test_lines_are_numbered_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(hourly, "_CHUNK_BYTES", 50)
    lines = [f"en T{number:03} 1 0" for number in range(100)]
    rows, report = read(put(tmp_path, "20120101-010000", *lines[:70], "en broken", *lines[70:]))
    assert (len(rows), report.faults) == (100, {"unreadable": (1, 71)})


@given(st.lists(st.tuples(st.sampled_from(["de", "e", "En", "en.d", "en.m"]), st.integers(1, 40), st.integers(1, 30))))
def test_passing_over_other_wikis_loses_no_line(runs):
    lines = ["de A 1 0", *(f"{code} {'T' * length} 1 0" for code, length, count in runs for _ in range(count)), "en x"]
    with tempfile.TemporaryDirectory() as folder:
        report = read(put(Path(folder), "pageviews-20160101-010000", *lines))[1]
    assert report.views == sum(count for code, _, count in runs if code in ("En", "en.m"))
    assert report.faults == {"unreadable": (1, len(lines))}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"<!DOCTYPE html>", "not a gzip file"),
        (gzip.compress(b""), "no lines"),
        (gzip.compress(b"en A 1 0\n" * 99)[:-9], "cut or damaged"),
        (gzip.compress(b"en A 1 0\n")[:-8] + bytes(8), "cut or damaged"),
        (gzip.compress(b"en A 1 0\nja B 1"), "middle of a line"),
        (gzip.compress(b"en.wikipedia Otter 10 desktop 3 A3\n"), "not `code title views bytes`"),
    ],
    ids=range(7),
)
def test_damage_is_named(tmp_path, content, cause):
    (path := tmp_path / "pagecounts-20120101-010000.gz").write_bytes(content)
    with pytest.raises(DamagedFileError, match=f"{path.name}: .*{cause}"):
        read(path)


def test_a_whole_last_line_needs_no_line_feed(tmp_path):
    (path := tmp_path / "pagecounts-20120101-010000").write_bytes(b"\xef\xbb\xbfen A 1 0\nen B 2 0")
    assert read(path)[0] == [("A", 1), ("B", 2)]


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hourly, "MAX_HOUR_BYTES", 100)
    with pytest.raises(DamagedFileError, match="limit"):
        read(put(tmp_path, "20120101-010000", *["en A 1 0"] * 20))


PIECES = [b"A", b"b", b"Otters", b"_", b" ", b":", b"#", b"%20", b"%c3%a9", b"\xe9", b"e\xcc\x81", b"^", b"&", b"%5F"]
PIECES += [b"i", b"\xcc\x81", "–".encode(), b"Great_crested"]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(b"".join), min_size=1, max_size=40))
def test_the_quick_look_skips_only_titles_that_are_normal(titles):
    def cleaned(title):
        out = bytearray(3 * len(title))
        return out[: clean_title(title, 0, len(title), out, 0)].decode() or "-"

    expected = canonical_titles(pa.array(map(cleaned, titles)))
    assert normal_titles(pa.array(titles).view(pa.string()), Namespaces()) == expected


def candidates(wanted, logged):
    bounds = np.cumsum([0, *map(len, logged)])
    return StemFilter(title_stems(wanted)).candidates(padded(*logged), bounds[:-1], bounds[1:]).tolist()


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map(b"".join), min_size=1, max_size=40))
def test_stems_rule_out_no_spelling_of_a_wanted_title(titles):
    for namespaces in (Namespaces(), Namespaces(language="tr"), Namespaces(capitalised=False)):
        wanted = normal_titles(pa.array(titles).view(pa.string()), namespaces)
        assert candidates(wanted, titles) == list(range(len(titles)))


def test_stems_rule_out_other_titles():
    logged = [b"Eurasian_beaver_dam", b"eurasian_otter_pups", b"Sea_otter", b"Otter"]
    assert candidates(pa.array(["Eurasian_otter_pups"]), logged) == [1, 3]


@pytest.mark.parametrize(
    ("name", "hour"),
    [
        ("pagecounts-20100101-000001.gz", datetime(2010, 1, 1)),
        ("pagecounts-20081231-235959.gz", datetime(2009, 1, 1)),
        ("pageviews-20240803-062500", datetime(2024, 8, 3, 6)),
        ("pagecounts-20100101-010000 (1).gz", datetime(2010, 1, 1, 1)),
        ("pagecounts-20100701-010000.gz.tmp", None),
        ("projectcounts-20100101-000000", None),
        ("pagecounts-20101301-000000.gz", None),
    ],
)
def test_a_name_gives_the_nearest_hour(name, hour):
    assert hour_of(name) == hour


def test_the_first_file_of_a_date_belongs_to_the_day_before(tmp_path):
    put(tmp_path, "20140102-000000", "en A 1 0")
    assert str(by_hour(in_folder(tmp_path))[0].day) == "2014-01-01"


def test_verify_lists_every_kind_of_fault(tmp_path):
    files = put_day(tmp_path, "2012-01-01", "en A 10 0", hours=[1, 2, 3, 7, 8])
    put(tmp_path / "copy", "20120101-010001", "en A 9 0")
    cut(files[1])
    put(tmp_path, "20120101-070000", "de B 1 0", "de A 1 0", "de")
    (tmp_path / "md5sums.txt").write_text(f"{'0' * 32}  {files[4].name}\n")
    found = [(row["problem"], row["hour_ending"][11:], row["amount"]) for row in verify_files(tmp_path).to_pylist()]
    assert found == [
        ("duplicate", "01:00", 1),
        ("damaged", "02:00", 1),
        ("missing", "04:00", 3),
        ("unreadable", "07:00", 1),
        ("unsorted", "07:00", 1),
        ("damaged", "08:00", 1),
    ]


def test_a_file_from_an_outage_is_not_an_hour(tmp_path, monkeypatch):
    monkeypatch.setattr(hourly_choice, "_LEAST_FULL_SIZE", 1000)
    put_day(tmp_path, "2010-06-27", *(f"en T{number:04} {number} 0" for number in range(999)), hours=[1, 2])
    put(tmp_path, "20100627-030000", "en A 1 0")
    (row,) = verify_files(tmp_path).to_pylist()
    assert (row["hour_ending"], row["detail"][:18]) == ("2010-06-27 03:00", "it is nearly empty")


def test_verify_names_the_faults_of_real_files(real):
    rows = cli("pagecounts", "verify", real / "hourly", status=1).stdout.splitlines()[1:]
    assert [row.split(",")[:2] for row in rows if not row.startswith("missing")] == [
        ["damaged", "2008-10-21 09:00"],
        ["unsorted", "2011-01-16 10:00"],
        ["damaged", "2011-10-08 18:00"],
    ]
    assert {"missing,2012-10-27 00:00,,25", "missing,2012-10-30 15:00,,1"} <= {
        ",".join(row.split(",")[:4]) for row in rows
    }
