"""What a user can ask of a chart, and what makes one fit to print."""

from datetime import date

import numpy as np
import pytest
from matplotlib import dates
from matplotlib.figure import Figure

from tests.kit import cli
from tests.kit.api_fixtures import daily
from tests.publish.pictures import drawn, words, y_ticks
from wiki_attention import Project, WikiAttentionError
from wiki_attention.base.wording import wiki_name
from wiki_attention.publish.charts.scales import log_ticks
from wiki_attention.publish.charts.text import fitted, text_width

FIRE = "Strelsau Cathedral fire"


def line(figure, name):
    return next(each for axes in figure.axes for each in axes.lines if each.get_label() == name)


def test_the_command_takes_a_title_a_size_and_marks(spring, tmp_path):
    chart = tmp_path / "otter.svg"
    asked = "--title", "$5 or $6_", "--chart-size", "127x76.2mm", "--mark", "2020-04-10=x=$y$", "--chart", chart
    cli("views", "Otter", "--config", spring.config, *asked)
    picture = chart.read_text("utf-8")
    assert all(each in picture for each in (">$5 or $6_<", ">x=$y$<", "Daily views of “Otter”.", 'width="360pt"'))
    assert 'height="216pt"' in picture


def test_a_figure_holds_the_tables_numbers_and_its_marks_at_their_dates(spring):
    figure, marks = Figure(), {date(2020, 4, 10): "Day", "2020-05": "Month"}
    frame = Project(spring.config).views("Otter", chart=figure, mark=marks, chart_size=(6, 4))
    (axes,) = figure.axes
    assert tuple(figure.get_size_inches()) == (6, 4)
    np.testing.assert_array_equal(line(figure, "Otter").get_ydata(), frame["views"].to_numpy(float, na_value=np.nan))
    assert [dates.date2num(date(2020, 4, 10))] * 2 in [list(each.get_xdata()) for each in axes.lines[1:]]
    (span,) = axes.patches
    assert (span.get_x(), span.get_width()) == (dates.date2num(date(2020, 5, 1)), 30)


def test_marks_without_room_are_named_below(spring):
    marks = {f"2020-04-{day}": f"The mark of day {day}" for day in range(10, 19)}
    text = words(drawn(Project(spring.config).views, "Otter", mark=marks))
    assert "Marked: " in text and all(text.count(name) == 1 for name in marks.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mark": "2021-01-01=Late"}, r"“Late” \(1 January 2021\) lies outside the chart's dates"),
        ({"mark": "2020-04-10"}, "as DATE=TEXT"),
        ({"mark": "soon=Text"}, "'soon' is not a date"),
        ({"mark": "2020-04-10=Text", "align": "peak"}, "dates along its axis"),
        ({"chart_size": "800x600"}, "without a unit is in inches"),
        ({"chart_size": "big"}, "not a chart's size"),
        ({"chart_size": "6x1"}, r"needs a height of 2\.\d inches"),
        ({"chart": None, "chart_title": "Otter"}, "needs a file"),
        ({"chart": True}, "a Matplotlib figure"),
    ],
)
def test_what_cannot_be_drawn_is_refused(spring, tmp_path, options, message):
    with pytest.raises(WikiAttentionError, match=message):
        Project(spring.config).views("Otter", **{"chart": tmp_path / "chart.png"} | options)
    assert not list(tmp_path.iterdir())


def test_stories_are_named_on_their_own_themes_line_at_their_peak(demo):
    figure = drawn(demo.series, "history", "2019-10", "2019-12", stories=True)
    (axes,) = figure.axes
    dots = [each for each in axes.lines if each.get_marker() == "o"]
    places = [(axes.transAxes - axes.transData).transform(each.get_xydata()[0]) for each in dots]
    views = demo.series("history", "2019-11-12", "2019-11-12")["views"].item()
    assert FIRE in words(figure)
    assert any(place == pytest.approx([dates.date2num(date(2019, 11, 12)), views]) for place in places)
    assert FIRE not in words(drawn(demo.series, "math", "2019-10", "2019-12", stories=True))
    assert FIRE in words(drawn(demo.totals, "2019-10", "2019-12", by="week", stories=True))


def test_weeks_that_the_dates_cut_short_are_no_falls(spring):
    figure = drawn(Project(spring.config).views, "Otter", "2020-04-01", "2020-04-30", by="week")
    assert [list(each.get_ydata()) for each in figure.axes[0].lines if each.get_color() == "#0072b2"] == [[700] * 3]
    assert "The first and last week, which the dates cut short, are left out." in words(figure)


def test_years_have_an_ordered_key_and_colours_of_their_own(api, enwiki, online):
    for title in ("Main Page", "Otter"):
        enwiki.view(title, daily("2016-01-01", "2023-12-31", 100))
    figure = drawn(online.views, "Otter", "2016", "2023", by="week", online=True, chart_style="years")
    years = [str(year) for year in range(2016, 2024)]  # The first week began in 2015.
    assert [text.get_text() for text in figure.texts if text.get_text().isdigit()] == years
    assert len({line(figure, year).get_color() for year in years}) == len(years)


def test_every_edition_is_named_by_its_language(api, enwiki, online):
    named = {"de": "German", "ur": "Urdu", "ja": "Japanese", "als": "Alemannic", "zh-yue": "Cantonese"}
    named |= {"simple": "Simple English", "ceb": "Cebuano", "no": "Norwegian"}
    enwiki.pages["Otter"].languages = dict.fromkeys(named, "اود بلاؤ ہے")
    for code in named:
        api.wikis[f"{code}.wikipedia"].page("اود بلاؤ ہے")
        api.wikis[f"{code}.wikipedia"].view("اود بلاؤ ہے", daily("2024-01-01", "2024-03-31", 10))
    figure = drawn(online.views, "Otter", "2024-01", "2024-03", by="month", online=True, languages="all")
    assert {"English", *named.values()} <= set(words(figure).split(" | ")) and len(figure.axes) == 9
    assert "no installed font" not in online.reporter.text


def test_a_wiki_without_a_language_keeps_its_host():
    codes = "fr.wiktionary", "commons.wikimedia", "br.wikimedia", "wikidata", "test.wikipedia"
    assert list(map(wiki_name, codes)) == ["French Wiktionary", *(f"{code}.org" for code in codes[1:])]


def test_a_logarithmic_axis_has_a_tick_close_below_its_lowest_line(demo):
    (axes,) = drawn(demo.views, [FIRE, "Osprey"], "2020", "2020", by="month", chart_style="log").axes
    lowest = min(np.nanmin(each.get_ydata()) for each in axes.lines if not each.get_label().startswith("_"))
    assert lowest / 4 < y_ticks(axes)[0] < lowest
    for low, high in np.sort(10 ** np.random.default_rng(1).uniform(-3, 9, (200, 2))):
        ticks = log_ticks(low, high, 6)
        assert ticks[0] < low <= ticks[1] and ticks[-2] <= high < ticks[-1] and len(ticks) <= 6


def test_a_long_name_keeps_its_start_and_its_end():
    start = "List of the mountains of the northern part of the central range by height"
    names = [fitted(f"{start} ({year})", 1.5, 9) for year in (1999, 2000)]
    assert all(name.startswith("List of") and name.count("\n") == 1 and "…" in name for name in names)
    assert [name[-6:] for name in names] == ["(1999)", "(2000)"] and text_width(names, 9) <= 1.5
    assert text_width([fitted("W" * 255, 1, 9)], 9) <= 1
