"""Comparisons against a control, lifts and mean curves, and themes by period, on planted numbers."""

from datetime import date, timedelta

import numpy as np
import pytest

from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import UsageError

EVENT = date(2023, 3, 1)
BEFORE, AFTER = "2023-02-01..2023-02-28", "2023-03-01..2023-03-28"
GROUPS = {"Wet": ["Otter", "Otters"], "Dry": ["Camel"], "None": ["Yeti"]}


def planted(title, day):
    """Every March doubles Otter and Camel; that of 2023 triples Otter again, and brings two stories."""
    since, season = (day - EVENT).days, 2 if (day - EVENT).days % 364 < 100 else 1
    if title in ("Otter", "Camel"):
        return 100 * season * (1 + (day.weekday() == 6)) * (3 if title == "Otter" and since >= 0 else 1)
    peak, fall = {"Quake": (2**20, 2), "Flood": (2**10, 4), "Drizzle": (0, 2)}[title]
    return 64 + (peak // fall**since if since >= 0 else 0)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    source, wiki = SourceFolder(tmp_path_factory.mktemp("studies")), Wiki()
    seeds = {"Camel": "Deserts", "Drizzle": "News", "Flood": "News", "Otter": "Rivers", "Quake": "News"}
    ids = {title: wiki.page(title, seed) for title, seed in seeds.items()}
    wiki.redirect("Otters", "Otter")
    source.dumps(wiki)
    source.themes({seed: [seed] for seed in seeds.values()})
    for month in (Month(year, number) for year in (2022, 2023) for number in (1, 2, 3)):
        days = [day for day in month.days if day != date(2023, 1, 10)]
        source.views(str(month), [row(t, ids[t], {day.day: planted(t, day) for day in days}) for t in ids])
    project = source.project("2022-01-01", "2023-03-31")
    project.run()
    return project


@pytest.mark.parametrize("control", ["year", "desert"])
def test_a_control_takes_the_season_out_of_a_themes_change(project, control):
    rivers = project.compare(BEFORE, AFTER, control=control).set_index("theme").loc["Rivers"]
    assert rivers[["ratio", "control_ratio", "effect", "low", "high"]].tolist() == pytest.approx([6, 2, 3, 3, 3])


def test_groups_of_pages_are_compared_like_themes(project):
    found = project.compare(BEFORE, AFTER, groups=GROUPS, control="dry").set_index("group")
    assert found.loc["Wet", ["earlier", "effect", "pages"]].tolist() == pytest.approx([800 / 7, 3, 1])
    assert found.loc["Dry", "ratio"] == 2 and np.isnan(found.loc["Dry", "effect"])
    assert found.loc["None"].drop(["pages", "control_ratio"]).isna().all()
    by_year = project.compare(BEFORE, AFTER, groups=GROUPS, control="year")
    assert by_year["effect"][:2].tolist() == pytest.approx([3, 1])
    assert project.compare(AFTER, titles="Otter")["ratio"].tolist() == pytest.approx([3])


def test_a_short_period_gets_an_effect_but_no_interval(project):
    week = project.compare(BEFORE, (EVENT, EVENT + timedelta(6)), groups=GROUPS, control="Dry").iloc[0]
    assert week["effect"] == pytest.approx(3) and np.isnan(week["low"])
    assert "there is no interval" in project.reporter.text


@pytest.mark.parametrize(
    ("periods", "options", "message"),
    [
        ([AFTER], {"control": "year"}, "needs two periods"),
        (["2023-02..2023-03", AFTER], {"control": "news"}, "must not overlap"),
        (["2022-03", "2023-03"], {"control": "year"}, "their own control"),
        (["2022-02", "2022-03"], {"control": "year"}, "no complete day is stored in 2021"),
        ([BEFORE, AFTER], {"control": "Damp", "groups": GROUPS}, "the groups are Wet, Dry"),
        ([BEFORE, AFTER], {"control": "year", "theme": "news"}, "neither"),
        ([AFTER], {"trend": True}, "a trend needs two periods"),
        (
            [BEFORE, AFTER],
            {"trend": True},
            "8 weeks of complete days in each period, and 2023-02-01 to 2023-02-28 has 4",
        ),
        ([BEFORE, AFTER], {"placebo": True}, "needs a control or a trend"),
        ([BEFORE, AFTER], {"equal_weights": True}, "groups of named pages"),
        ([BEFORE, AFTER], {"movers": True, "control": "year"}, "only if the pages are named"),
        (["2022-01", "2022-02"], {"control": "news", "placebo": True}, "the placebo needs counts from 2021-12-04 on"),
    ],
)
def test_a_comparison_that_would_mislead_is_refused(project, periods, options, message):
    with pytest.raises(UsageError, match=message):
        project.compare(*periods, **options)


def test_lift_is_the_peak_over_the_frozen_baseline(project):
    found = project.decay(["Quake", "Flood", "Drizzle"], align=EVENT, after=20)
    assert found["lift"].tolist() == [2**14 + 1, 17, 1]


def test_a_mean_curve_weighs_each_event_alike(project):
    groups = {"all": ["Quake", "Flood", "Drizzle", "quake"], "one": ["Flood"]}
    curves = project.decay(groups=groups, align=EVENT, after=5, curve=True).set_index(["group", "day"])
    assert curves.loc["all", 1].tolist() == pytest.approx(
        [2, 0.375, np.std([0.5, 0.25], ddof=1), 0.3125, 0.375, 0.4375, (2**19 + 2**8) / 2]
    )
    assert curves.loc["one"]["mean"].tolist() == [4.0**-day for day in range(6)]
    assert curves.loc["one"]["sd"].isna().all() and "times a baseline: Drizzle" in project.reporter.text


def test_themes_by_month_sum_their_complete_days(project):
    months = project.series("Deserts", "2022-12", "2023-02", by="month")
    assert months.astype({"period": str})[["period", "status", "days"]].values.tolist() == [
        ["2022-12-01", "missing", 0],
        ["2023-01-01", "partial", 30],
        ["2023-02-01", "complete", 28],
    ]
    assert np.isnan(months["views"][0]) and months["views"].tolist()[1:] == [3500, 3200]
    assert months["share"][2] == pytest.approx(3200 / (2 * 3200 + 3 * 64 * 28))
    for step in ("week", "year"):
        assert project.series(by=step)["views"].sum() == project.series()["views"].sum()
