import csv
import io
import json
import random
from datetime import date, timedelta

import pytest

from tests.answers.wikis import records
from tests.kit import cli_process
from tests.kit.api_fixtures import daily
from tests.kit.api_server import CONTACT, Reply
from wiki_attention.base.dates import today
from wiki_attention.base.errors import UsageError, WikiAttentionError

DAY = {"start": "2024-01-05", "end": "2024-01-05", "online": True}


def test_every_title_has_a_row_and_a_status(enwiki, online):
    for title, target in [("Lost", "Nowhere"), ("Loop", "Pool"), ("Pool", "Loop"), ("Help me", "Wikipedia:Help")]:
        enwiki.page(title, to=target)
    for title in ("Quiet", "Talk:Otter", "Wikipedia:Help", "Annex:Otters", "Émile"):
        enwiki.page(title)
    enwiki.page("Draft:Otter", to="Lutra")
    enwiki.view("Draft:Otter", {date(2024, 1, 5): 1})
    asked = {
        "otter": ("Otter", 111, "complete"),
        "https://en.m.wikipedia.org/wiki/Lutra#Diet": ("Lutra", 111, "complete"),
        "https://en.wikipedia.org/?curid=1": ("Main_Page", 9890, "complete"),
        "https://en.wikipedia.org/?curid=999": ("Special:Redirect/page/999", None, "unknown"),
        "Draft:Otter": ("Draft:Otter", 111, "complete"),
        "Quiet": ("Quiet", 0, "complete"),
        "E\u0301mile": ("Émile", 0, "complete"),
        "annex:otters": ("Annex:Otters", 0, "complete"),
        "Help me": ("Help_me", 0, "complete"),
        "Typo": ("Typo", None, "unknown"),
        "Otter|Quiet": ("Otter|Quiet", None, "unknown"),
        "{x}": ("{x}", None, "unknown"),
        "Lost": ("Lost", None, "broken_redirect"),
        "Loop": ("Loop", None, "broken_redirect"),
        "Talk:Otter": ("Talk:Otter", None, "not_article"),
        "Special:Search": ("Special:Search", None, "not_article"),
        "fr:Loutre": ("fr:Loutre", None, "other_wiki"),
        "https://de.wikipedia.org/wiki/Marder": ("Marder", None, "other_wiki"),
    }
    assert records(online.views(list(asked), **DAY), "title", "views", "status") == list(asked.values())
    assert "no page of en.wikipedia: " in online.reporter.text
    assert records(online.decay("Typo", online=True), "status") == [("unknown",)]


def test_titles_stay_text_in_a_path(enwiki, online):
    titles = ["AC/DC", "Who?", "100%", "C++", "R&B", '"Heroes"', "NaN", "A/../B", "東京", "Alien: Romulus"]
    for number, title in enumerate(titles):
        enwiki.page(title)
        enwiki.view(title, daily("2024-01-01", "2024-01-31", number + 1))
    assert list(online.views(titles, **DAY).views) == list(range(1, len(titles) + 1))


def test_long_lists_are_batched_continued_and_posted(api, enwiki, online):
    api.reply_limit, titles = 7, [f"Ж{'ж' * 60} {number}" for number in range(60)]
    for title in titles:
        enwiki.page(title), enwiki.page(f"{title} (ж)", to=title)
        enwiki.view(title, daily("2024-01-01", "2024-01-05", 2)), enwiki.view(f"{title} (ж)", {date(2024, 1, 5): 1})
    assert list(online.views(titles, **DAY).views) == [3] * 60
    assert "POST" in {each.method for each in api.requests}


def test_quiet_unloaded_and_uncreated_days_differ(enwiki, online):
    enwiki.page("Quake", created="2024-03-28T09:00")
    enwiki.view("Quake", {date(2024, 3, 29): 7, date(2024, 3, 31): 9})
    enwiki.view("Quake", {date(2024, 3, 30): 5}, agent="spider")
    enwiki.last_day = date(2024, 3, 30)
    assert records(online.views("Quake", "2024-03-27", "2024-03-31", online=True), "views", "status") == [
        (None, "not_created"),
        (0, "complete"),
        (7, "complete"),
        (0, "complete"),
        (None, "missing"),
    ]
    assert "The API has loaded en.wikipedia up to 2024-03-30" in online.reporter.text
    assert set(online.views("Otter", "2015-06", "2015-07", online=True).status) == {"missing"}
    assert records(online.views("Otter", "latest", online=True), "period", "views") == [("2024-03-30", 110)]


def test_asking_again_costs_only_the_days_that_were_not_loaded(api, enwiki, online):
    def asked(*dates):
        api.requests.clear()
        return list(online.views("Otter", *dates, online=True).views.dropna()), len(api.requests)

    enwiki.last_day = date(2024, 3, 20)
    assert asked("2024-03-19", "2024-03-20")[0] == [110, 110]
    assert asked("2024-03-19", "2024-03-20") == ([110, 110], 0)
    assert asked("2024-02-01", "2024-02-01") == ([110], 0)
    assert asked("2024-03-20", "2024-03-22") == ([110], 1)
    # Meanwhile the page is renamed, which the cached list of its redirects does not know.
    enwiki.last_day = date.max
    enwiki.move("Otter", "River otter", "2024-03-21T10:00", redirect=True)
    enwiki.view("River otter", daily("2024-03-21", "2024-03-31", 5))
    assert asked("2024-03-20", "2024-03-22")[0] == [110, 115, 115]
    assert "/daily/20240320" in api.asked("user/Lutra/")[0].text
    assert asked("2024-03-20", "2024-03-22") == ([110, 115, 115], 0)


def test_a_day_that_only_the_totals_have_is_missing(api, tmp_path):
    enwiki, yesterday = api.wikis["en.wikipedia"], today() - timedelta(1)
    for title in ("Main Page", "Otter"):
        enwiki.page(title)
        enwiki.view(title, daily(yesterday - timedelta(9), yesterday, 4))
    project, enwiki.last_article_day = api.project(tmp_path), yesterday - timedelta(1)
    assert records(project.views("Otter", "yesterday", "yesterday", online=True), "views", "status") == [
        (None, "missing")
    ]
    enwiki.last_article_day = yesterday
    assert records(project.views("Otter", "yesterday", online=True), "views", "status") == [(4, "complete")]
    api.requests.clear()
    assert project.views("Otter", online=True).views.sum() == 40 and not api.requests


def test_an_interrupted_job_goes_on_and_a_damaged_cache_is_made_anew(api, enwiki, online, tmp_path):
    titles = [f"Page {number:02}" for number in range(30)]
    for title in titles:
        enwiki.page(title)
        enwiki.view(title, daily("2024-01-01", "2024-01-31", 3))
    api.fail("user/Page_25/", Reply(403, b""))
    with pytest.raises(WikiAttentionError):
        online.views(titles, **DAY)
    assert list(online.views(titles, **DAY).views) == [3] * 30
    assert len(api.asked("per-article")) <= 30 + 6
    (file,) = tmp_path.rglob("replies.sqlite")
    for size in (0, 9, 5000, file.stat().st_size // 2):
        file.write_bytes(file.read_bytes()[:size])
        api.requests.clear()
        assert list(online.views(titles, **DAY).views) == [3] * 30 and api.requests


def test_fifty_articles_over_five_years_take_few_more_requests_than_their_titles(api, tmp_path):
    rng, enwiki, titles = random.Random(1), api.wikis["en.wikipedia"], [f"Article {number}" for number in range(50)]
    days = list(daily("2019-01-01", "2023-12-31", 0))
    for number, title in enumerate(titles):
        own = days[700:] if number < 3 else days
        enwiki.page(title, created=str(own[0]) if number < 3 else "2005-01-01")
        enwiki.view(title, {day: rng.randint(50, 150) + 9000 * (day == days[900 + number]) for day in own})
        for alias in (f"{title} alias {each}" for each in range(number % 5)):
            enwiki.page(alias, to=title)
            enwiki.view(alias, dict.fromkeys(rng.sample(own, rng.choice([0, 5, 50])), 1))
    project = api.project(tmp_path)
    years = project.views(titles, "2019", "2023", by="year", online=True)
    assert years.views.sum() == sum(slices.total() for days in enwiki.counts.values() for slices in days.values())
    fewest = len(enwiki.pages) + 1  # One for each title, and one to list the redirects.
    assert len(api.requests) <= 1.1 * fewest
    api.requests.clear()
    assert project.views(titles, "2019", "2023", by="year", online=True).equals(years) and not api.requests


def test_a_long_job_says_how_long_it_takes_and_when_the_dumps_are_quicker(api, enwiki, online, monkeypatch):
    monkeypatch.setattr(
        "wiki_attention.sources.api_pace.seconds_for", lambda requests: requests * 3 if requests > 1 else 0
    )
    for number in range(298):
        enwiki.page(f"Alias {number}", to="Otter")
    api.fail("all-access/user/Otter", Reply(403, b""))
    with pytest.raises(WikiAttentionError):
        online.views("Otter", **DAY)
    assert "300 requests, which take about 15 minutes" in online.reporter.text
    assert "The dumps would be quicker, at roughly 5 minutes" in online.reporter.text


def test_filters_by_agent_and_access(api, enwiki, tmp_path):
    for access, agent, views in [("mobile-web", "user", 20), ("mobile-app", "user", 3), ("desktop", "automated", 400)]:
        enwiki.view("Otter", daily("2024-01-01", "2024-01-31", views), access, agent)
    enwiki.view("Otter", daily("2024-01-01", "2024-01-31", 5000), agent="spider")
    for filters, views in [
        ({}, 133),
        ({"agent": "user,automated"}, 533),
        ({"agent": "user,automated,spider"}, 5533),
        ({"access": "mobile-web,mobile-app"}, 23),
    ]:
        assert list(api.project(tmp_path, pageviews=filters).views("Otter", **DAY).views) == [views]


def test_a_category_that_redirects_or_has_no_page(enwiki, online):
    enwiki.page("Category:Aves", to="Category:Birds"), enwiki.page("Category:Birds")
    (
        enwiki.page("Heron", "Birds", "Waders"),
        enwiki.page("Egret", "Birds", to="Heron"),
        enwiki.page("Talk:Heron", "Birds"),
    )
    enwiki.page("Crane", "Birds", disambiguation=""), enwiki.page("Annex:Birds", "Birds")
    assert list(online.views(category="aves", **DAY).title) == ["Annex:Birds", "Heron"]
    assert list(online.views(category="Category:Waders", **DAY).title) == ["Heron"]
    with pytest.raises(UsageError, match=r"en\.wikipedia has no category Bards"):
        online.views(category="Bards", **DAY)


def test_the_command_works_in_an_empty_folder(api, enwiki, tmp_path):
    question = ["views", "Otter", "--online", "--start", "2024-01", "--end", "2024-02", "--by", "month"]
    where = {"cwd": tmp_path, "env": api.environment | {"XDG_CACHE_HOME": str(tmp_path / "cache")}}
    assert "--contact" in cli_process(*question, status=2, **where).stderr
    done = cli_process(*question, "--contact", CONTACT, **where)
    assert [row["views"] for row in csv.DictReader(io.StringIO(done.stdout))] == ["3410", "3190"]
    api.requests.clear()
    cli_process(*question, "--contact", CONTACT, "--out", "otter.csv", **where)
    record = json.loads((tmp_path / "otter.csv.provenance.json").read_text())
    assert record["api"] == api.api["pageviews"] and CONTACT not in json.dumps(record) and not api.requests
    wrong = cli_process("totals", "--online", "--project", "xx.wikipedia", "--contact", CONTACT, status=2, **where)
    assert "no counts of xx.wikipedia" in wrong.stderr


def test_the_views_without_a_title_are_no_article_s(enwiki, online):
    enwiki.page("Hyphen-minus"), enwiki.page("-", to="Hyphen-minus")
    enwiki.view("Hyphen-minus", {date(2024, 1, 5): 7}), enwiki.view("-", {date(2024, 1, 5): 1_000_000})
    assert list(online.views(["Hyphen-minus", "-"], **DAY).views) == [7, 7]


@pytest.mark.parametrize("project", ["wikidata", "mediawiki"])
def test_a_wiki_whose_host_starts_with_www(api, enwiki, tmp_path, project):
    api.wikis[project] = enwiki
    assert list(api.project(tmp_path, project=project).views("Otter", **DAY).views) == [110]


def test_cantonese_wiktionary(api, enwiki, tmp_path):
    api.wikis["en.wiktionary"] = api.wikis["yue.wiktionary"] = enwiki
    enwiki.pages["Otter"].languages = {"zh-yue": "Otter"}
    for languages in ("yue", "all"):
        found = api.project(tmp_path, project="en.wiktionary").views("Otter", languages=languages, **DAY)
        assert records(found, "project", "views") == [("en.wiktionary", 110), ("yue.wiktionary", 110)]


def test_a_redirect_to_a_title_in_another_script(enwiki, online):
    enwiki.page("水獭"), enwiki.page("獺", to="水獺")
    enwiki.variants["水獺"] = "水獭"
    enwiki.view("水獭", {date(2024, 1, 5): 7})
    assert records(online.views(["獺", "水獺"], **DAY), "views", "status") == [(7, "complete")] * 2
