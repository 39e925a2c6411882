"""Every answer on a random wiki, against counts made plainly."""

from datetime import date
from fractions import Fraction

import pytest

from tests.answers.wikis import records, span

RANGES = [("2024-01-01", "2024-03-10"), ("2024-01-20", "2024-03-02"), ("2024-02-07", "2024-02-07")]


def close(value):
    return pytest.approx(float(value), rel=1e-6, abs=1e-4)


def leaders(scores, count):
    return sorted((title for title in scores if scores[title] > 0), key=lambda title: (-scores[title], title))[:count]


def test_views_of_every_page(long_wiki):
    titles = [*long_wiki.articles, "Main_Page", *long_wiki.made.rules["exclude"]]
    assert len(long_wiki.project.workspace().views.files[0].info.row_groups) > 1
    assert records(long_wiki.project.views(titles)) == [
        (str(day), title, long_wiki.views[title][day], "complete")
        if day in long_wiki.days
        else (str(day), title, None, "missing")
        for title in titles
        for day in span(*RANGES[0])
    ]


def test_one_page_alone_has_the_same_views(long_wiki):
    for title in long_wiki.articles[::9]:
        assert records(long_wiki.project.views(title, by="year"), "views") == [
            (long_wiki.total(title, long_wiki.days),)
        ]


def test_sql_daily_views(long_wiki):
    first, last = RANGES[1]
    found = records(long_wiki.project.sql("SELECT title, date, views FROM daily_views ORDER BY ALL", first, last))
    assert found == [
        (title, str(day), long_wiki.views[title][day])
        for title in sorted(long_wiki.views.keys() - {None, "Main_Page"})
        for day in span(first, last)
        if long_wiki.views[title][day]
    ]


def test_sql_weights_times_views_give_the_themes(long_wiki):
    query = """SELECT max(abs(t.views - s.views)), count(*) FROM themes t JOIN (
        SELECT date, theme, sum(views * weight) AS views FROM daily_views JOIN weights USING (page_id) GROUP BY ALL
    ) s USING (date, theme)"""
    [(error, rows)] = records(long_wiki.project.sql(query))
    assert error < 1e-6 and rows == 4 * len(long_wiki.days)


@pytest.mark.parametrize("edges", RANGES)
def test_top(long_wiki, edges):
    days = span(*edges)
    totals = {title: long_wiki.total(title, days) for title in long_wiki.articles}
    for count in (7, 1000):
        assert records(long_wiki.project.top(count, *edges), "title", "views", "peak_day", "peak_views") == [
            (title, totals[title], str(peak), long_wiki.views[title][peak])
            for title in leaders(totals, count)
            for peak in [max(days, key=long_wiki.views[title].__getitem__)]
        ]


def test_desktop_share_is_exact_for_whole_files(long_wiki):
    days = span("2024-02-01", "2024-03-05")
    for title, share in records(long_wiki.project.top(1000, days[0], days[-1]), "title", "desktop_share"):
        assert share == close(sum(long_wiki.desktop[title][day] for day in days) / long_wiki.total(title, days))


@pytest.mark.parametrize(("theme", "seed"), [("Arts", None), ("Other", None), ("Science", "Topic_5")])
def test_top_of_a_theme_or_seed(long_wiki, theme, seed):
    scores = {
        title: long_wiki.total(title, long_wiki.days) * long_wiki.weight(title, theme, seed)
        for title in long_wiki.articles
    }
    for count in (1, 4, 1000):
        found = long_wiki.project.top(count, **({"seed": "topic 5"} if seed else {"theme": theme}))
        expected = [(title, close(scores[title])) for title in leaders(scores, count)]
        assert records(found, "title", "weighted_views") == expected != []


@pytest.mark.parametrize("sign", [1, -1])
def test_trending_scales_a_window_with_a_gap(long_wiki, sign):
    earlier, recent = span("2024-02-10", "2024-02-24"), span("2024-02-25", "2024-03-10")
    sums = {
        title: (long_wiki.total(title, earlier), Fraction(long_wiki.total(title, recent) * 15, 14))
        for title in long_wiki.articles
    }
    best = leaders({title: sign * (after - before) for title, (before, after) in sums.items()}, 10)
    assert records(long_wiki.project.trending(n=10, falling=sign < 0).drop(columns="flag")) == [
        (rank, title, after - sums[title][0], sums[title][0], after)
        for rank, title in enumerate(best, 1)
        for after in [int(sums[title][1] + Fraction(1, 2))]
    ]


@pytest.mark.parametrize("edges", [("2024-03-06", "2024-03-06"), ("2024-02-20", "2024-03-09")])
@pytest.mark.parametrize("theme", ["Science", "Other"])
def test_explain_ranks_every_page_by_its_own_excess(long_wiki, edges, theme):
    days = [day for day in span(*edges) if day in long_wiki.days]
    excess = {
        title: long_wiki.weight(title, theme)
        * sum(long_wiki.views[title][day] - long_wiki.baseline(title, day, days[0]) for day in days)
        for title in long_wiki.articles
    }
    found = long_wiki.project.explain(theme, edges, seeds=0, pages=6)
    listed = [(title, close(excess[title])) for title in leaders(excess, 6)]
    others = sum(excess.values()) - sum(excess[title] for title, _ in listed)
    assert records(found, "title", "excess")[:7] == [*listed, ("(other pages)", close(others))]
    whole = sum(long_wiki.weight(title, theme) * long_wiki.total(title, days) for title in long_wiki.articles)
    for shape in ({}, {"pages": 0}, {"seeds": 1, "pages": 2, "by": "volume"}, {"by": "fall"}):
        rows = long_wiki.project.explain(theme, edges, **shape)
        assert (rows.weighted_views.sum(), rows.excess.sum()) == (close(whole), close(found.excess.sum()))


def test_a_day_s_explanation_adds_up_to_its_residual(long_wiki):
    for day in (date(2024, 1, 5), date(2024, 1, 17), date(2024, 3, 9)):
        [(excess,)] = records(long_wiki.project.series("Arts", day, day), "excess")
        assert long_wiki.project.explain("Arts", day).excess.sum() == close(excess)


def test_compare(long_wiki):
    earlier, recent = span("2024-02-01", "2024-02-29"), long_wiki.days[60:]
    changes = {
        title: long_wiki.weight(title, "Arts")
        * (Fraction(long_wiki.total(title, recent), 9) - Fraction(long_wiki.total(title, earlier), 29))
        for title in long_wiki.articles
    }
    rising, falling = leaders(changes, 3), leaders({title: -change for title, change in changes.items()}, 3)
    pages = long_wiki.project.compare("2024-02", "2024-03", theme="arts", pages=3)
    assert records(pages, "title", "change")[:-1] == [(title, close(changes[title])) for title in rising + falling]
    whole = sum(changes.values())
    assert pages.change.sum() == close(whole)
    themes = long_wiki.project.compare("2024-03", "2024-02")
    assert records(themes, "theme", "change", "pages")[0] == (
        "Arts",
        close(whole),
        " | ".join(rising if whole > 0 else falling),
    )
