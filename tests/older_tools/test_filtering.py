from collections import Counter

import pytest

from tests.kit import cli, read_csv, tree_bytes
from tests.older_tools.hourly import cut, lines_of, plain_count, plain_title, put, put_day
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.older_tools import filter_files, write_totals

LINES = [
    "de Ada_Lovelace 50 0",
    "en Ada_Lovelace 1 0",
    "en Antonín_Dvořák 2 0",
    "en Anton%c3%adn%20Dvo%C5%99%C3%A1k 4 0",
]
TOTALS = ["names_u,names_q,views", "Ada_Lovelace,Ada_Lovelace,2", "Antonín_Dvořák,Anton%C3%ADn_Dvo%C5%99%C3%A1k,12"]


def totals(home, names, *, by=None, **options):
    filter_files(put(home, "names.csv", *names), home / "files", home / "kept", **options)
    write_totals(home / "kept", home / "totals.csv", by=by)
    return lines_of(home / "totals.csv")


def test_the_two_commands(tmp_path):
    put_day(tmp_path / "files", "2014-01-01", *LINES, hours=[1, 2])
    put(tmp_path, "names.csv", *(line.rpartition(",")[0] for line in TOTALS))
    cli("pagecounts", "filter", "names.csv", "files", "kept", "en", 2, cwd=tmp_path)
    assert lines_of(tmp_path / "kept/pagecounts-20140101-010000.gz") == [
        "Ada_Lovelace 1",
        "Anton%C3%ADn_Dvo%C5%99%C3%A1k 6",
    ]
    assert cli("pagecounts", "totals", "kept", "-", cwd=tmp_path).stdout.splitlines() == TOTALS


@pytest.mark.parametrize(
    "names",
    [
        ["names_u", "Ada_Lovelace", "Antonín_Dvořák"],
        ["NAMES_Q", "Ada_Lovelace", "Anton%C3%ADn_Dvo%C5%99%C3%A1k"],
        ["names_u,names_q", ",Ada_Lovelace", ",Anton%C3%ADn_Dvo%C5%99%C3%A1k"],
        ["names_q;names_u", ";Ada Lovelace", "", ";Antonín Dvořák"],
        ["Ada Lovelace", "https://en.wikipedia.org/wiki/Anton%C3%ADn_Dvo%C5%99%C3%A1k", "Ada_Lovelace"],
    ],
)
def test_any_form_of_list_will_do(tmp_path, names):
    put_day(tmp_path / "files", "2014-01-01", *LINES, hours=[1, 2])
    assert totals(tmp_path, names) == TOTALS


def test_every_name_gets_a_row_and_stays_text(tmp_path):
    put(
        tmp_path / "files",
        "20140101-010000",
        'en "Heroes"_(song) 3 0',
        "en =1 5 0",
        "en C++ 4 0",
        "en NaN 1 0",
        "en Null 2 0",
    )
    rows = totals(tmp_path, ["NaN", "null", "Null", '"Heroes" (song)', "C++", "=1", "Unread"])
    assert rows[1:] == [
        "NaN,NaN,1",
        "null,null,2",
        "Null,Null,2",
        '"""Heroes""_(song)",%22Heroes%22_%28song%29,3',
        "C++,C%2B%2B,4",
        "_=1,%3D1,5",
        "Unread,Unread,0",
    ]


def test_periods_tell_missing_from_zero(tmp_path):
    put_day(tmp_path / "files", "2013-12-31", "en A 1 0")
    put_day(tmp_path / "files", "2014-01-02", "en B 1 0")
    put_day(tmp_path / "files", "2014-01-03", "en A 1 0", hours=[1, 2])
    assert totals(tmp_path, ["A"], by="day", end="2014-01-04") == [
        "period,names_u,names_q,views,hours,status",
        "2013-12-31,A,A,24,24,complete",
        "2014-01-01,A,A,,0,missing",
        "2014-01-02,A,A,0,24,complete",
        "2014-01-03,A,A,2,2,partial",
        "2014-01-04,A,A,,0,missing",
    ]
    assert totals(tmp_path, ["A"], by="year")[1:] == ["2013,A,A,24,24,partial", "2014,A,A,2,26,partial"]


def test_redirects_count_once_wherever_they_are_folded(tmp_path):
    put(tmp_path / "files", "20140101-010000", "en Lutra 4 0", "en Otter 1 0", "en otters 2 0")
    redirects = put(tmp_path, "redirects.txt", "Otters Otter", "Lutra Otters")
    assert totals(tmp_path, ["Otter", "Otters"])[1:] == ["Otter,Otter,1", "Otters,Otters,2"]
    with pytest.raises(UsageError, match=r"lacks 1 title .* too low"):
        write_totals(tmp_path / "kept", tmp_path / "folded.csv", redirects=redirects)
    totals(tmp_path, ["Otter", "Otters", "Lutra"])
    write_totals(tmp_path / "kept", tmp_path / "folded.csv", redirects=redirects)
    assert [row["views"] for row in read_csv(tmp_path / "folded.csv")] == ["7", "7", "7"]
    assert totals(tmp_path, ["Otter", "Otters"], redirects=redirects)[1:] == ["Otter,Otter,7", "Otters,Otters,7"]
    write_totals(tmp_path / "kept", tmp_path / "folded.csv", redirects=redirects)
    assert [row["views"] for row in read_csv(tmp_path / "folded.csv")] == ["7", "7"]


def test_a_name_without_any_views_is_pointed_out(tmp_path, messages):
    put(tmp_path / "files", "20140101-010000", "en Otter 1 0")
    totals(tmp_path, ["Otter", "Oter"])
    write_totals(tmp_path / "kept", tmp_path / "by day.csv", by="day", reporter=messages)
    assert "1 name had no views at all, so check the spelling: Oter\n" in messages.text


def test_a_second_run_reads_only_what_changed(tmp_path, messages):
    files = put_day(tmp_path / "files", "2014-01-01", "en A 1 0", hours=[1, 2, 3])
    cut(files[1])
    with pytest.raises(WikiAttentionError, match=r"020000.gz: cut"):
        totals(tmp_path, ["A"])
    write_totals(tmp_path / "kept", tmp_path / "totals.csv", reporter=messages)
    assert "the hour ending 2014-01-01 02:00" in messages.text
    put(tmp_path / "files", "20140101-020000", "en A 10 0")
    put(tmp_path / "files", "20140101-030001", "en A 100 0")
    assert totals(tmp_path, ["A"], reporter=messages)[1:] == ["A,A,111"]
    assert "Hours filtered already: 1" in messages.text


def test_no_files_are_overwritten_or_mixed(tmp_path):
    put_day(tmp_path / "files", "2014-01-01", "en A 1 0", hours=[24, 25])
    names, before = put(tmp_path, "list.txt", "A"), tree_bytes(tmp_path / "files")
    with pytest.raises(UsageError, match="did not write"):
        filter_files(names, tmp_path / "files", tmp_path / "files")
    with pytest.raises(WikiAttentionError, match="is for `filter`"):
        write_totals(tmp_path / "files", tmp_path / "totals.csv")
    assert tree_bytes(tmp_path / "files") == before
    for _ in range(2):
        filter_files(names, tmp_path / "files", tmp_path / "files/kept")
    with pytest.raises(UsageError, match="other names"):
        filter_files(put(tmp_path, "list.txt", "B"), tmp_path / "files", tmp_path / "files/kept", end="2014-01-01")


def test_totals_of_another_tools_files(tmp_path):
    put(tmp_path / "kept", "20140101-010000", "Ren%C3%A9 1", "A 2")
    put(tmp_path / "kept", "20140101-020000", "Ren%c3%a9 4")
    write_totals(tmp_path / "kept", tmp_path / "totals.csv")
    assert lines_of(tmp_path / "totals.csv")[1:] == ["A,A,2", "René,Ren%C3%A9,5"]


@pytest.mark.slow
def test_real_totals_equal_an_independent_count(real, tmp_path, messages):
    names = ["Hurricane_Sandy", "Sandy_Koufax", "Sandy,_Utah", "Sandy_Alomar,_Jr.", "Kyriakos", "Látrabjarg"]
    with pytest.raises(WikiAttentionError, match=r"(?s)20081021-090000.gz: it is cut.*20111008-180001.gz: not a gzip"):
        listed = put(tmp_path, "names.txt", *names)
        filter_files(listed, real / "hourly", tmp_path / "kept", totals=tmp_path / "totals.csv", reporter=messages)
    for named in ("20110116-100000.gz: 1 line unsorted", "2012-10-27 00:00 to 2012-10-28 00:00", "2012-10-30 15:00"):
        assert named in messages.text
    whole = [path for path in (real / "hourly").rglob("pagecounts-201*") if "20111008" not in path.name]
    expected = Counter()
    for (_, title), views in plain_count(whole).items():
        expected[title] += views
    for title in list(expected):
        expected[plain_title(title)] += expected[title]
    assert {row["names_u"]: int(row["views"]) for row in read_csv(tmp_path / "totals.csv")} == {
        n: expected[n] for n in names
    }
    assert all(expected[name] for name in names)
