"""On random wikis, any two answers or screens that show the same quantity show the same number and the same flag."""

import random
import re
from datetime import timedelta

import numpy as np
import pytest

from tests.answers.wikis import records
from tests.kit import read_csv, seeds
from tests.kit.curves import Curves
from tests.kit.digests import Digest
from tests.kit.source import SourceFolder
from wiki_attention.base.wording import rounded
from wiki_attention.dashboard.encoding import day_number
from wiki_attention.dashboard.payloads import Payloads

THEMES, ALL, WEEK = ("Arts", "Earth", "Sport"), 1000, 7


class Planted:
    """Four months of noisy pages on a wiki with any split by device, with news and a bot of each kind."""

    def __init__(self, source, seed):
        self.rng, noise, curves = random.Random(seed), np.random.default_rng(seed), Curves("2023-01-01", 120)
        self.curves, self.source, self.events, self.bots = curves, source, {}, {}
        split, age = self.rng.choice([0.06, 0.3, 0.45]), np.arange(120)
        curves.add("Main_Page", 30_000_000, split)
        titles = [f"Page_{number}" for number in range(24)]
        for title in titles:
            usual = self.rng.choice([700, 2000, 9000]) * noise.lognormal(0, 0.1, 120)
            curves.add(title, usual, split, theme=THEMES[titles.index(title) % 3])
        for title in self.rng.sample(titles, 6):
            curves.add(f"To_{title}", 600, split, to=title)
        for title, kind in zip(
            self.rng.sample(titles, 8), [*"nnn", "desktop", "mobile", "redirect", "step", "flash"], strict=True
        ):
            first = self.rng.randrange(40, 70)
            self.events[title], days = curves.days[first], (age >= first) & (age < first + 3)
            if kind == "n":
                curves.add(title, curves.news(curves.days[first], 400_000), split)
                continue
            self.bots[title] = kind
            views = {"step": 200_000 * (age >= first), "flash": 3_000_000 * (age == first)}.get(kind, 2_000_000 * days)
            carrier = {"title": "404.php", "to": title} if kind == "redirect" else {"title": title}
            curves.add(**carrier, views=views, desktop={"desktop": 1, "redirect": 1, "mobile": 0}.get(kind, split))
        self.gaps = [curves.days[self.rng.randrange(5, 20)]]
        self.project = curves.stored(source, self.gaps)

    def periods(self):
        """Days and weeks on which something happened, and random ones."""
        firsts = [*self.events.values(), *self.rng.sample(self.curves.days[40:110], 2)]
        return [(first, first + timedelta(self.rng.choice([0, WEEK - 1]))) for first in firsts]

    def top(self, first, last):
        """Each page's views and flag, which all other answers are held against."""
        return {title: rest for title, *rest in records(self.project.top(ALL, first, last), "title", "views", "flag")}


@pytest.fixture(scope="module", params=seeds(quick=1, slow=2))
def planted(request, tmp_path_factory):
    return Planted(SourceFolder(tmp_path_factory.mktemp("agreement")), request.param)


def by_title(frame, *columns):
    return {title: rest for title, *rest in records(frame, "title", *columns) if title and title.startswith("Page")}


def test_the_planted_bots_are_flagged_and_the_news_is_not(planted):
    words = {"redirect": "desktop.*404.php", "step": "stayed level", "flash": "gone at once"}
    for title, day in planted.events.items():
        flag, kind = planted.top(day, day)[title][1], planted.bots.get(title)
        assert re.search(words.get(kind, kind), flag) if kind else flag is None


def test_answers_about_a_period(planted):
    project = planted.project
    for first, last in planted.periods():
        top, length = planted.top(first, last), (last - first).days + 1
        before = first - timedelta(length), first - timedelta(1)
        views = {title: [views] for title, (views, _) in top.items()}
        assert by_title(project.views(list(top), first, last, by="year"), "views") == views
        assert by_title(project.sql("FROM page_totals", first, last), "views") == views
        assert by_title(project.trending(n=ALL, start=first, end=last), "recent", "flag").items() <= top.items()
        fallen = by_title(project.trending(n=ALL, start=first, end=last, falling=True), "earlier", "flag")
        assert fallen.items() <= planted.top(*before).items()
        for theme in THEMES[:: 1 if length == 1 else 2]:
            explained = project.explain(theme, (first, last), seeds=0, pages=ALL, by="volume")
            assert by_title(explained, "views", "flag") == by_title(
                project.top(ALL, first, last, theme=theme), "views", "flag"
            )
            assert by_title(explained, "views", "flag").items() <= top.items()
            assert explained.weighted_views.sum() == pytest.approx(project.series(theme, first, last).views.sum())
            compared = project.compare(before, (first, last), theme=theme, pages=ALL)
            for title, (recent, flag) in by_title(compared[compared.change > 0], "recent", "flag").items():
                assert [pytest.approx(recent * length), flag] == top[title]


def test_named_pages_have_the_numbers_and_flags_of_the_whole_ranking(planted):
    project, details = planted.project, ("views", "peak_day", "peak_views", "desktop_share", "flag", "page_id")
    for first, last in planted.periods():
        whole, days = project.top(ALL, first, last), {"start": first, "end": last}
        titles = planted.rng.sample(list(whole.title), 16)
        named = project.top(titles=titles, **days)
        assert records(named, "title", *details) == records(whole[whole.title.isin(titles)], "title", *details)
        daily = project.views(titles, first, last).groupby("title").views
        assert list(named["mean"]) == pytest.approx(list(daily.mean()[named.title]))
        assert list(named.share) == pytest.approx(list(daily.sum()[named.title] / daily.sum().sum()))
        others = project.top(5, exclude_title=titles, **days)
        assert records(others, "title", *details) == records(whole[~whole.title.isin(titles)][:5], "title", *details)
        for falling in (False, True):
            whole, columns = project.trending(n=ALL, falling=falling, **days), ("title", "trend", "recent", "flag")
            expected = records(whole[whole.title.isin(titles)], *columns)
            named = project.trending(titles=titles, falling=falling, **days)
            assert records(named, *columns)[: len(expected)] == expected and len(named) == len(titles)


def test_stories_and_what_they_leave_out(planted):
    project = planted.project
    every = records(project.events(ALL, bots=True).dropna(subset="title"), "title", "start", "end", "flag")
    for title, start, end, flag in every:
        assert flag == planted.top(start, end)[title][1]
    assert {title for title, *_, flag in every if flag} == set(planted.bots)
    listed = project.events(ALL)
    assert records(listed.dropna(subset="title"), "title", "start", "end", "flag") == [
        row for row in every if not row[3]
    ]
    [named] = [text for text in listed.attrs["provenance"]["messages"] if "flagged and left out" in text]
    assert set(re.findall(r"Page_\d+", named)) == set(planted.bots)
    days = project.workspace().views.days
    shown = Payloads(project.workspace()).stories(f"{days[0]}..{days[-1]}")
    assert [story["excess"] for story in shown["stories"]] == listed.excess.round().tolist()
    assert {burst["title"] for burst in shown["bots"]} == set(planted.bots)


def test_a_digest_lists_what_top_and_events_do_and_names_the_rest(planted):
    for day in planted.events.values():
        week = day, day + timedelta(WEEK - 1)
        digest, top = Digest(planted.project.digest(week, n=1)), planted.project.top(week, n=ALL)
        top["title"], listed = top.title.str.replace("_", " "), digest.columns
        readers = top[top.flag.isna()][:25]
        assert [listed["Article"], listed["Views"]] == [list(readers.title), [f"{each:,}" for each in readers.views]]
        passed = top[top.flag.notna() & (top["rank"] < readers["rank"].max())].title
        assert all(any(text.startswith(f"{title},") for text in digest.sections["Left out"]) for title in passed)
        for story in planted.project.events(1, *week).itertuples():
            assert f"drew {rounded(story.excess)} more views" in digest.sections["Stories"][0]


def test_the_dashboard_and_the_exports(planted):
    project, payloads = planted.project, Payloads(planted.project.workspace())
    exported = {row["date"]: row for row in read_csv(planted.source.processed / "macro_views_wide.csv")}
    for day in list(planted.events.values())[2:]:
        top = planted.top(day, day)
        for number, theme in enumerate(payloads.themes.themes[:-1]):
            read = payloads.most_read(str(number), f"{day:%Y-%m}")["days"][day_number(day)]
            above = payloads.above_normal(str(number), str(day))
            [(views, excess)] = records(project.series(theme, day, day), "views", "excess")
            assert (read["value"], above["value"], float(exported[str(day)][theme])) == (views, excess, views)
            for page in (page for ranking in (read, above) for seed in ranking["seeds"] for page in seed["pages"]):
                assert [page[2], page[5]] == top[page[1]]
            rows = []
            for seed in above["seeds"]:
                rows += [(page[1], page[4]) for page in seed["pages"]] + left_of(seed, "(other pages)")
            explained = project.explain(theme, day, seeds=15, by="fall" if excess < 0 else "excess")
            explained["title"] = explained.title.fillna(explained.seed)
            assert records(explained, "title", "excess") == rows + left_of(above, "(other seeds)")


def left_of(whole, others):
    return [(others, whole["rest"])] + [("(baselines do not add up)", whole["mismatch"])] * bool(whole["mismatch"])


def test_the_web_apis(planted, api, tmp_path):
    api.wikis["en.wikipedia"], columns = planted.curves.served(planted.gaps), ("title", "views", "peak_day", "flag")
    online = api.project(tmp_path)
    for first, last in planted.periods():
        asked = online.top(6, first, last, online=True)
        assert records(asked, *columns) == records(planted.project.top(6, first, last), *columns)
        for options in ({"n": 4}, {"n": 4, "falling": True}, {"titles": list(planted.events)}):
            asked = online.trending(start=first, end=last, online=True, **options)
            assert records(asked) == records(planted.project.trending(start=first, end=last, **options))
