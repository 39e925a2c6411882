"""The same counts, served as dumps and as API replies, give the same answers."""

import random
from collections import defaultdict
from datetime import date

import pandas as pd
import pytest

from tests.answers.wikis import records
from tests.kit.api_fixtures import daily
from tests.kit.api_server import ApiWiki, Reply
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.errors import UsageError

QUAKE, RENAME, TAKEOVER, BOT, GAP = (date(2024, *day) for day in ((2, 21), (2, 5), (3, 1), (1, 17), (2, 12)))
TITLES = [
    *("jazz", "Jass", "Jas", "AC/DC", "C++", "Tremor", "Great quake", "Tsunami", "Atlantis"),
    *("Mars", "Mars (planet)", "Main Page", "Lost", "Special:Search", "Zzyzx"),
]
GROUPS = {"music": ["Jazz", "Jass", "AC/DC"], "quakes": ["Tremor", "Tsunami"], "new": "Great quake", "none": "Zzyzx"}
CATEGORIES = {"category": ["Earth", "Music"], "depth": 9, "exclude_category": "Myths", "exclude_title": "Jass"}
QUESTIONS = [
    ("views", {"titles": TITLES, "per_million": True, "baseline": True}),
    ("views", {"titles": TITLES, "start": "2023-12", "end": "2024-04", "by": "week", "details": True}),
    ("views", {"groups": GROUPS, "sum_groups": True, "start": "2024-02-15", "baseline": True}),
    ("views", CATEGORIES | {"by": "year", "per_million": True}),
    ("views", {"titles": TITLES, "align": QUAKE, "per_million": True}),
    ("decay", {"titles": TITLES, "after": 20}),
    ("decay", {"titles": {"Tremor": QUAKE, "Tsunami": QUAKE, "Great quake": "2024-01-20"}}),
    ("views", {"titles": [f"https://www.wikidata.org/wiki/Q{item}" for item in (8341, 1)], "by": "year"}),
    ("totals", {"by": "month"}),
    ("top", {"period": "2024-01", "n": 4}),
    ("top", {"period": "2024"}),
    ("top", {"period": QUAKE, "n": 3}),
    ("top", {"period": "2024-02", "n": 3, "exclude_title": "Jass"}),
    ("top", {"titles": TITLES}),
    ("top", {"groups": GROUPS, "period": "2024-01"}),
    ("top", CATEGORIES | {"period": "2024-03", "n": 2}),
    ("trending", {"date": "2024-02-25", "window": 7}),
    ("trending", {"date": "2024-03-05", "window": 10, "falling": True}),
    ("trending", {"date": "2024-01-20", "window": 7, "titles": TITLES}),
    ("compare", {"period": "2024-01", "later": "2024-02", "movers": True, "pages": 2}),
    ("compare", {"period": "2024-01", "later": "2024-03", "groups": GROUPS, "control": "music"}),
    ("compare", {"period": "2024-01", "later": "2024-03", "groups": GROUPS, "equal_weights": True, "movers": True}),
]


def _pages():
    wiki = Wiki()
    for name, *parents in (["Music"], ["Earth"], ["Quakes", "Earth"], ["Myths", "Quakes"], ["Earth", "Myths"]):
        wiki.category(name, *parents)
    wiki.category("Stubs", "Earth", hiddencat="")
    wiki.page("Jazz", "Music", wikibase_item="Q8341")
    for title, *categories in (["AC/DC", "Music"], ["C++", "Stubs"], ["Atlantis", "Myths"], ["Tsunami", "Quakes"]):
        wiki.page(title, *categories)
    wiki.page("Mars_(planet)", "Earth")
    for title, target in (("Jass", "Jazz"), ("Jas", "Jass"), ("Lost", "Nowhere")):
        wiki.redirect(title, target)
    wiki.page("Main_Page")
    wiki.page("Great_quake", "Quakes")
    wiki.redirect("Tremor", "Great_quake")
    wiki.page("Mars", "Earth", disambiguation="")
    return wiki


def _requests(day):
    """Yield each title that is read on a day, with the page that has it then and its usual views."""
    yield from ((title, title, views) for title, views in {"Jazz": 3000, "Jass": 200, "Jas": 100, "AC/DC": 900}.items())
    yield from (("Main_Page", "Main_Page", 50_000), ("C++", "C++", 700), ("Special:Search", None, 9000))
    since = (day - QUAKE).days
    yield "Harbour_wave" if day < RENAME else "Tsunami", "Tsunami", 800 + 20_000 * (since == 1)
    yield "Mars" if day < TAKEOVER else "Mars_(planet)", "Mars_(planet)", 2000
    if day >= TAKEOVER:
        yield "Mars", "Mars", 60
    if since >= 0:
        yield "Tremor" if since < 2 else "Great_quake", "Great_quake", 600 + int(40_000 * 2 ** (-since / 3))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """One wiki's first quarter of 2024 in a store, which knows pages by id, and for the APIs, which go by title."""
    rng, wiki, served, source = random.Random(3), _pages(), ApiWiki(), SourceFolder(tmp_path_factory.mktemp("both"))
    months = defaultdict(lambda: defaultdict(dict))
    for day in sorted(daily("2024-01-01", "2024-03-31", 0).keys() - {GAP}):
        for title, page, usual in _requests(day):
            for access in ("desktop", "mobile-web", "mobile-app"):
                views = rng.randint(usual // 3, usual // 2) + 10**6 * ((title, day, access) == ("C++", BOT, "desktop"))
                months[day.month][title, wiki.ids.get((0, page)), access][day.day] = views
                served.view(title, {day: views}, access)
    for month, rows in months.items():
        source.views(
            f"2024-0{month}", [row(title, id, days, access) for (title, id, access), days in sorted(rows.items())]
        )
    source.dumps(wiki, date="20240401")
    source.themes({"Arts": ["Music"]})
    project = source.project(end="2024-03-31")
    project.run()

    served.copy_pages(wiki)
    served.pages["Great quake"].revisions = [(f"{QUAKE}T03:00:00Z", "")]
    served.pages["Mars"].revisions = [(f"{TAKEOVER}T00:10:00Z", "")]
    served.log_move(served.pages["Tsunami"], "Harbour wave", f"{RENAME}T00:00")
    served.log_move(served.pages["Great quake"], "Tremor", "2024-02-23T00:00")
    served.log_move(served.pages["Mars (planet)"], "Mars", f"{TAKEOVER}T00:00")
    return project, served


@pytest.mark.parametrize(("command", "arguments"), QUESTIONS)
def test_dumps_and_api_agree(both, api, tmp_path, command, arguments):
    project, api.wikis["en.wikipedia"] = both
    online = api.project(tmp_path)
    stored, asked = getattr(project, command)(**arguments), getattr(online, command)(online=True, **arguments)
    assert len(stored) > 1
    if "theme" in stored:
        assert asked.theme.isna().all() and "end at 1,000 titles and have no themes" in online.reporter.text
        stored["theme"] = asked.theme
    if command == "top":
        # In part of a month, the store knows the devices of busy titles only.
        assert list(asked.desktop_share) == pytest.approx(list(stored.desktop_share), abs=0.01, nan_ok=True)
        stored["desktop_share"] = asked.desktop_share
    # Only the snapshot suggests titles.
    pd.testing.assert_frame_equal(*(frame.drop(columns="suggestion", errors="ignore") for frame in (asked, stored)))


def test_days_before_a_page_was_made_are_kept_out_of_baselines_ratios_and_sums(both):
    project, _ = both
    days = project.views(["Great quake", "Atlantis"], "2024-02-20", "2024-02-25", baseline=True, per_million=True)
    assert list(days.status) == ["not_created", *["complete"] * 11] and set(days.views[6:]) == {0}
    assert days.loc[0, ["views", "per_million"]].isna().all() and days.baseline[:5].isna().all()
    assert days.baseline[5] == days.views[1:5].median()

    months = project.views("Tremor", by="month", per_million=True)
    assert list(months.status) == ["not_created", "partial", "complete"]
    assert months.per_million[1] == pytest.approx(months.views[1] * 1e6 / project.totals(QUAKE, "2024-02").views.sum())

    sums = project.views(groups=GROUPS, sum_groups=True, start="2024-02-20", end=QUAKE)[2:6]
    assert records(sums, "status", "pages") == [("complete", 1), ("complete", 2), ("not_created", 0), ("complete", 1)]

    events = project.decay({"Tremor": QUAKE, "Great quake": "2024-01-20"})
    assert records(events, "status", "baseline", "peak_day") == [("complete", None, 0), ("not_created", None, None)]
    assert 2 < events.half_life[0] < 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"wikiproject": "Music"}, "WikiProject Music: add --online"),
        ({"titles": "Jazz", "redirects": False}, "--online"),
    ],
)
def test_a_store_refuses_what_only_the_web_has(both, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        both[0].views(**arguments)


def test_a_ranking_counts_what_the_lists_lack(api, enwiki, online):
    for title, views in (("Special:Search", 900), ("Heron", 105), ("Deleted", 104), ("Alien: Romulus", 103)):
        enwiki.view(title, daily("2024-01-01", "2024-03-31", views))
    enwiki.page("Heron"), enwiki.page("Alien: Romulus")
    api.top_length, enwiki.last_day = 6, date(2024, 3, 30)
    assert records(online.top("2024-02-28..2024-03", n=2, online=True), "title", "views") == [
        ("Otter", 3520),
        ("Heron", 3360),
    ]
    assert len(online.top("2024-01", online=True)) == 3
    assert "the top lists hold only 3 articles" in online.reporter.text and "Deleted" in online.reporter.text
    with pytest.raises(UsageError, match="nothing of themes"):
        online.top(theme="Arts", online=True)


def test_a_long_ranking_is_the_lists_own_and_says_so(api, enwiki, online):
    for number in range(150):
        enwiki.page(f"Page {number}")
        enwiki.view(f"Page {number}", {date(2024, 1, 5): 1000 + number})
    found = online.top("2024-01-05", n=2000, online=True)
    assert records(found, "title", "views", "peak_day")[::150] == [("Page_149", 1149, None), ("Otter", 110, None)]
    assert "views are only those in the lists" in online.reporter.text and len(api.asked("per-article")) == 1


def test_a_garbled_title_does_not_spoil_a_list(api, online):
    body = b'{"items":[{"articles":[{"article":"Caf\xe9","views":500},{"article":"Otter","views":100}]}]}'
    api.fail("/top/", Reply(200, body))
    assert records(online.top("2024-01-05", online=True), "title", "views") == [("Otter", 110)]
