"""Hours and devices are drawn as lines, and the other splits as bars."""

import pytest

from tests.kit.breakdowns import countries, country_list, no_country_lists
from tests.kit.source import row
from tests.publish.pictures import drawn, words
from wiki_attention.base.errors import UsageError

DAY = "2024-01-05", "2024-01-05"


def lines(figure):
    return {each.get_label(): list(each.get_ydata()) for each in figure.axes[0].lines if each.get_label()[0] != "_"}


def test_hours_are_a_line_and_views_without_one_are_counted(otters, source):
    source.views(DAY[0], [row("Otter", 10, {1: 700, 24: 300})])
    figure = drawn(otters.views, "Otter", *DAY, by="hour")
    assert lines(figure) == {"Otter": [700, *[0] * 22, 300]}
    assert all(each in words(figure) for each in ("Hourly views", "UTC", "12:00", "not known: 110 views"))


def test_devices_are_lines_that_add_up(otters):
    figure = drawn(otters.views, "Otter", "2024-01-02", "2024-01-03", split="device")
    assert lines(figure) == {"Mobile": [600] * 2, "Desktop": [400] * 2, "Device not known": [110] * 2}


def test_countries_are_bars_that_add_up(otters, source):
    for day in ("2024-01-05", "2024-01-06"):
        countries(source, day, [("United Kingdom", "GB", "en.wikipedia", 10, "Otter", "Q1", 700)])
    figure = drawn(otters.views, "Otter", "2024-01-05", "2024-01-07", split="country")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [1400, 3 * 1110 - 1400]
    assert all(each in words(figure) for each in ("by country", "United Kingdom", "42%", "noise", "whole periods"))
    with pytest.raises(UsageError, match="drawn as bars"):
        drawn(otters.views, "Otter", split="title", chart_style="log")


def test_a_countrys_ranking_names_it(api, online):
    country_list(api, "GB", DAY[0], [("en.wikipedia", "Otter", 1200)])
    no_country_lists(api)
    assert "most-read articles: United Kingdom" in words(drawn(online.top, DAY[0], country="gb", online=True))
