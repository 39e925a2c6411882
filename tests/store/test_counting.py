"""Where each kind of row ends up."""

import gzip
import json

import pyarrow.parquet as pq
import pytest

from tests.kit import read_csv
from tests.kit.source import DUMP_DATE, row
from wiki_attention.base.errors import UsageError


def first_day(source, lines, **settings):
    """The ledger's buckets that are not zero."""
    source.views("2024-01", lines)
    ledger = read_csv(source.project(**settings).run() / "ledger.csv")[0]
    return {name: int(views) for name, views in ledger.items() if name != "date" and views != "0"}


def test_a_redirect_s_views_count_once_whichever_id_they_carry(small):
    lines = [
        row("Otter", 10, {1: 5}),
        row("Otters", 10, {1: 2}),
        row("Otters", 11, {1: 1}, "mobile-web"),
        row("Otters", None, {1: 1}, "mobile-app"),
    ]
    assert first_day(small, lines) == {"total": 9, "themed": 9}
    assert [(page["title"], page["views"]) for page in read_csv(small.processed / "seed_pages/Nature.csv")] == [
        ("Otter", "9")
    ]


def test_a_page_s_titles_may_add_up_past_32_bits(small):
    lines = [row("Otter", 10, {1: 2**32 - 1}), row("Otters", 10, {1: 2})]
    assert first_day(small, lines) == {"total": 2**32 + 1, "themed": 2**32 + 1}
    project, day = small.project(), {"start": "2024-01-01", "end": "2024-01-01"}
    summed = project.sql("SELECT views FROM daily_views WHERE title = 'Otter'", **day)
    for answer in (project.views("Otter", **day), project.top("2024-01"), project.top("2024-01-01"), summed):
        assert answer.views[0] == 2**32 + 1


def test_chains_are_followed_and_loops_and_dead_ends_stay_unresolved(small, wiki):
    for title, target in {"A": "B", "B": "Otters", "X": "Y", "Y": "X", "Z": "Missing", "S": "S"}.items():
        wiki.redirect(title, target)
    small.dumps(wiki)
    lines = [row(title, None, {1: 10**number}) for number, title in enumerate("ABSXYZ")]
    assert first_day(small, lines) == {"total": 111_111, "themed": 11, "unresolved": 111_100}
    facts = small.project().check()
    assert (facts["redirect_loops"], facts["redirect_dead_ends"]) == (3, 1)


def test_only_articles_are_themed_and_a_colon_is_no_namespace(small):
    lines = [
        row("-", 10, {1: 9000}),
        row("Alien:_Romulus", None, {1: 3}),
        row("Main_Page", 1, {1: 500}),
        row("Special:Search", None, {1: 10}),
    ]
    assert first_day(small, lines) == {
        "total": 9513,
        "themed": 3,
        "main_page": 500,
        "not_article": 10,
        "unresolved": 9000,
    }


def test_the_id_outweighs_the_title_and_an_unknown_id_falls_back_on_it(small):
    first_day(small, [row("Alien:_Romulus", 10, {1: 7}), row("otter", 555, {1: 30})])
    assert read_csv(small.processed / "macro_views_wide.csv")[0] == {
        "date": "2024-01-01",
        "Nature": "37",
        "Culture": "0",
        "Other": "0",
    }


def test_an_access_filter_still_lends_ids_and_sets_the_total(small):
    lines = [row("Old_name", 10, {1: 50}), row("Old_name", None, {1: 4}, "mobile-app")]
    assert first_day(small, lines, pageviews={"access": "mobile-app"}) == {"total": 4, "themed": 4}


def test_a_day_can_pass_32_bits(small):
    lines = [row("Otter", 10, {1: 4_000_000_000}), row("Otters", 11, {1: 4_000_000_000})]
    assert first_day(small, lines) == {"total": 8_000_000_000, "themed": 8_000_000_000}


def test_faulty_rows_are_counted_and_reported(small):
    lines = [
        "en.wikipedia Otter 10 desktop 9 A5",
        "en.wikipedia Otter 10 tablet 1 A1",
        "en.wikipedia Sea otter 10 desktop 1 A1",
    ]
    assert first_day(small, lines) == {"total": 5, "themed": 5}
    assert "2 of its lines could not be read" in small.messages.text
    assert "the totals claim +4 views" in small.messages.text
    assert json.loads((small.processed / "provenance.json").read_bytes())["malformed_rows"] == 3


def test_local_prefixes_main_page_and_letter_case_come_from_the_wiki(small, wiki):
    wiki.page("Hauptseite", namespace=4, id=2, wikibase_item="Q5296")
    wiki.page("otter", "Films", id=30)
    small.dumps(wiki)
    names = {
        "0": {"id": 0, "case": "case-sensitive", "*": ""},
        "-1": {"id": -1, "*": "Spezial"},
        "4": {"id": 4, "*": "Projekt"},
    }
    siteinfo = gzip.compress(json.dumps({"query": {"namespaces": names}}).encode())
    small.put(f"enwiki/{DUMP_DATE}/enwiki-{DUMP_DATE}-siteinfo-namespaces.json.gz", siteinfo)
    lines = [
        row("Main_Page", 1, {1: 1}),
        row("Projekt:Hauptseite", None, {1: 20}),
        row("Spezial:Suche", None, {1: 300}),
        row("otters", None, {1: 4000}),
    ]
    assert first_day(small, lines) == {
        "total": 4321,
        "other": 1,
        "main_page": 20,
        "not_article": 300,
        "unresolved": 4000,
    }


def test_the_config_can_name_the_main_page(small):
    assert first_day(small, [row("Otters", 11, {1: 5})], main_page="otter") == {"total": 5, "main_page": 5}
    with pytest.raises(UsageError, match="has no page 'Frontpage'"):
        small.project(main_page="Frontpage").run()


def test_agents_are_summed_and_a_day_lacking_one_is_missing(small):
    small.views("2020-04", [row("Otter", 10, {28: 10, 29: 9, 30: 9})])
    small.views("2020-04-29", [row("Otter", 10, {1: 1})], agent="automated")
    folder = small.project("2020-04-01", "2020-04-30", pageviews={"agent": ["user", "automated"]}).run()
    assert [day["total"] for day in read_csv(folder / "ledger.csv")[-3:]] == ["10", "10", ""]


def test_a_day_known_to_be_damaged_is_left_empty(small):
    small.views("2014-01", [row("Otter", None, {4: 8, 5: 3, 7: 8})])
    folder = small.project("2014-01-01", "2014-01-31").run()
    assert [day["Nature"] for day in read_csv(folder / "macro_views_wide.csv")[3:7]] == ["8", "", "", "8"]
    record = json.loads((folder / "provenance.json").read_bytes())
    assert (record["partial_days"], record["matched_by_title"]) == (["2014-01-05"], ["2014-01"])


def test_the_store_is_plain_parquet_with_desktop_counts(small):
    lines = [
        row("Otter", 10, {1: 400, 2: 1}),
        row("Otter", 10, {1: 100}, "mobile-web"),
        row("Sea_otter", 10, {3: 2}),
        row("Stoat%21", None, {31: 1}),
    ]
    first_day(small, lines)
    rows = pq.read_table(small.home / "data/intermediate/views/en.wikipedia/user/2024-01.parquet").to_pylist()
    otter, sea_otter, stoat = sorted(rows, key=lambda row: row["title"])
    assert [otter[name] for name in ("page_id", "title", "d01", "d03", "desktop")] == [10, "Otter", 500, 0, 401]
    assert otter["desktop_by_day"] == [400, 1] + [0] * 29
    assert [sea_otter[name] for name in ("page_id", "title", "d03", "desktop")] == [10, "Sea_otter", 2, 2]
    assert (stoat["page_id"], stoat["title"], stoat["d31"], stoat["desktop_by_day"]) == (None, "Stoat!", 1, None)
