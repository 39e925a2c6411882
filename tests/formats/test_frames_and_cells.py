"""Data frames in place of files, line breaks in cells, namespaces by number, and times with a zone."""

from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pyarrow as pa
import pytest

from tests.kit.source import SPANISH_NAMESPACES, Wiki, row
from wiki_attention import Project
from wiki_attention.base.dates import parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.config import config_from
from wiki_attention.formats.title_lists import read_title_list

NEW_YORK = timezone(timedelta(hours=-5))
LATE = datetime(2024, 1, 9, 23, 30, tzinfo=NEW_YORK)


def rows(source):
    return list(read_title_list(source, Reporter(), dated=True))


def saved(tmp_path, text, name="pages.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "shaped",
    [lambda frame: frame, lambda frame: frame.set_index("Page title"), pa.Table.from_pandas],
    ids=["pandas", "index", "arrow"],
)
def test_a_frame_reads_like_its_file(tmp_path, shaped):
    frame = pd.DataFrame(
        {
            "Page title": ["007", " Beyonce\u0301", None, "NaN"],
            "GROUP": [1, None, None, 2],
            "Death date": pd.to_datetime([LATE] * 2 + [None, LATE + timedelta(1)]),
        }
    )
    expected = [("007", "1", date(2024, 1, 10)), ("Beyoncé", None, date(2024, 1, 10)), ("NaN", "2", date(2024, 1, 11))]
    assert rows(shaped(frame)) == rows(saved(tmp_path, frame.to_csv(index=False, float_format="%d"))) == expected


def test_a_frame_may_be_a_bare_list_or_have_a_column_of_mixed_types():
    expected = [("Otter", None, None), ("Mink", None, None)]
    assert rows(pd.DataFrame(["Otter", "Mink"])) == expected
    assert rows(pd.DataFrame({"title": ["Otter", "Mink"], "notes": [1, "two"]})) == expected


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"title": []}), "the data frame: it has no rows"),
        (pd.DataFrame({"Otter": ["Mink"]}), "the data frame: no header found"),
        (pd.DataFrame({"title": ["Otter", None]}), "the data frame, row 1: the title is empty.*keep_default_na"),
        (pd.DataFrame({"title": ["Otter", 7]}, index=[4, 9]), "the data frame, row 9: the title 7 is not text"),
        (pa.table({"title": ["Otter", "Mink"], "date": ["2024", "soon"]}), "frame, row 1: 'soon' is not a date"),
        (["Otter"], "a file's path or a data frame, not a list"),
    ],
)
def test_a_frames_faults_are_named(frame, cause):
    with pytest.raises(UsageError, match=cause):
        rows(frame)


@pytest.mark.parametrize("shaped", [lambda frame: frame, pa.Table.from_pandas], ids=["pandas", "arrow"])
def test_a_frame_of_themes_is_a_table_of_themes(small, shaped):
    small.project().run()
    frame = pd.DataFrame(
        {"title": ["Otters", "Otters", "Yeti"], "theme": ["Wet", "Furry", "Furry"], "weight": [4, 1, 1]}
    )

    def first_day():
        project = Project(small.config, reporter=small.messages, themes=shaped(frame))
        project.run()
        assert "2 themes (given as a data frame, hash " in project.methods()
        series = project.series(start="2024-01-01", end="2024-01-01")
        return dict(zip(series["theme"], series["views"], strict=True))

    assert first_day().items() >= {"Wet": 4, "Furry": 1}.items()
    assert "the data frame: 1 of 3 rows name no article of the snapshot, and are left out: Yeti (row 2)" in (
        small.messages.text
    )
    frame.loc[0, "weight"] = 1
    assert first_day().items() >= {"Wet": 2.5, "Furry": 2.5}.items()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_quoted_cell_may_hold_line_breaks(tmp_path, separator, newline):
    lines = [
        'title|"Event\ndate"|group|notes',
        '"Otter\n"|2024-01-02|"Small\nbeasts"|"a ""b"",\n\nc"',
        "Mink|2024-01-03||",
    ]
    text = "\r\n".join(line.replace("|", separator).replace("\n", newline) for line in lines)
    assert rows(saved(tmp_path, text)) == [
        ("Otter", "Small beasts", date(2024, 1, 2)),
        ("Mink", None, date(2024, 1, 3)),
    ]
    with pytest.raises(UsageError, match="line 8: 'soon' is not a date"):
        rows(saved(tmp_path, text.replace("2024-01-03", "soon")))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pages.csv", 'title,notes\nOtter,"big\nStoat,small\nMink,"tiny"\n'),
        ("pages.csv", 'title,notes\nOtter,"big\nStoat,small\n'),
        ("pages.txt", 'Mink\n"Otter\nStoat\nSingle 12"\n'),
    ],
)
def test_a_stray_quotation_mark_swallows_no_rows(tmp_path, name, text):
    with pytest.raises(UsageError, match="line 2: a quotation mark is not closed"):
        rows(saved(tmp_path, text, name))


QUARRY = "page_namespace,page_title\n104,Lista\n104,Anexo:Lista\n0,104:Lista\n1,Lista\n"


def test_a_namespace_number_means_the_wikis_own_namespace(source, tmp_path):
    wiki = Wiki()
    wiki.page("Lista", "Listas", namespace=104, id=10)
    wiki.page("104:Lista", id=11)
    source.dumps(wiki, name="eswiki")
    source.siteinfo(SPANISH_NAMESPACES, [104], name="eswiki")
    counts = [("Anexo:Lista", 10, {1: 5}), ("104:Lista", 11, {1: 2})]
    source.views("2024-01", [row(*each, project="es.wikipedia") for each in counts])
    project = source.project(project="es.wikipedia")
    project.snapshot()
    project.ingest()
    found = project.views((), by="month", file=saved(tmp_path, QUARRY)).fillna({"views": -1})
    assert found[["title", "views"]].to_numpy().tolist() == [
        ["Anexo:Lista", 5],
        ["104:Lista", 2],
        ["Discusión:Lista", -1],
    ]


def test_a_namespace_number_means_the_same_online(online, enwiki, tmp_path):
    enwiki.page("Annex:Lista")
    enwiki.view("Annex:Lista", {date(2024, 1, 1): 5})
    found = online.views((), "2024-01-01", "2024-01-01", file=saved(tmp_path, QUARRY), online=True)
    assert found[["title", "views"]].to_numpy().tolist()[0] == ["Annex:Lista", 5]


@pytest.mark.parametrize(
    "moment",
    [
        LATE,
        pd.Timestamp(LATE),
        LATE.astimezone(UTC).replace(tzinfo=None),
        "2024-01-09T23:30:00-05:00",
        "2024-01-09 23:30:00.123456789-0500",
        "2024-01-09 23:30-05",
        "2024-01-11T00:00:00+05:30",
        "2024-01-10T23:59:59Z",
        "2024-01-10 23:59:59 UTC",
        "20240110T120000Z",
    ],
)
def test_a_time_gives_its_utc_day(moment):
    assert parse_date(moment) == parse_date(moment, end=True) == date(2024, 1, 10)
    assert config_from({"pageviews": {"start_date": moment}}).pageviews.start_date == date(2024, 1, 10)


@pytest.mark.parametrize("moment", [pd.NaT, "2024-01-10T25:00Z", "0001-01-01T00:00+01:00", "2024-01-10 12:00 EST"])
def test_what_is_no_time_is_refused(moment):
    with pytest.raises(UsageError, match="is not a date"):
        parse_date(moment)


def test_answers_take_a_time_with_a_zone(small):
    project = small.project()
    project.run()
    assert project.views("Otter", LATE, LATE)["period"].astype(str).tolist() == ["2024-01-10"]
