"""How Wikimedia protects readers in its views by country and page: thresholds, noise and countries left out."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from wiki_attention.base.dates import describe_many_days
from wiki_attention.base.wording import joined


class DataSet(NamedTuple):
    folder: str
    first_day: date
    threshold: int
    noise: int  # A count is within this of the true one 19 times in 20.
    counted: str


_WITH_BOTS = "and the counts appear to include bots"
DATA_SETS = (
    DataSet("country_project_page_historical_pre_2017", date(2015, 7, 1), 3500, 900, _WITH_BOTS),
    DataSet("country_project_page_historical", date(2017, 2, 9), 450, 90, _WITH_BOTS),
    DataSet("country_project_page", date(2023, 2, 6), 90, 36, "and only a device's first ten pages of a day count"),
)

_TIERS_BEGIN = date(2024, 2, 15)
_PROTECTED = "AE AF AZ BD BH BY CN CU DJ EG ER ET HN IQ IR KP KW KZ LA MM NI OM PK RU RW SA SD SY TH TM TR UZ VE VN YE"
# From each day on, these are left out too.
_UNPUBLISHED = {
    _TIERS_BEGIN: ["China", "Cuba", "Iran", "Macao", "Myanmar", "North Korea", "Syria", "Vietnam"],
    date(2024, 5, 19): ["Hong Kong"],
    date(2026, 1, 26): ["Afghanistan", "Belarus", "Eritrea", "Russia", "Saudi Arabia", "Turkmenistan", "Venezuela"],
}
_REFILLED = {date(2023, 6, 19), date(2023, 10, 25), *(date(2023, 11, day) for day in (13, 17, 19, 23, 27))}
_LAST_REFILLED_FOR_THE_US = date(2023, 9, 19)


def data_set(day: date) -> DataSet:
    """Give the data set that has a day, or would have it."""
    return next((each for each in reversed(DATA_SETS) if each.first_day <= day), DATA_SETS[0])


def caveats(days: Sequence[date]) -> Iterator[str]:
    """Say what the reader of some days' counts must know. The days are in order."""
    yield (
        "Countries come from Wikimedia's differentially private data set, which needs a page to have 150 views "
        "worldwide on a day. A country without a row is not known to have had no views."
    )
    for each in (used := list(dict.fromkeys(map(data_set, days)))):
        yield (
            f"In the files from {each.first_day}, a country needs {each.threshold:,} views of a page on a day, each "
            f"daily count has random noise (±{each.noise} in 95% of cases), {each.counted}."
        )
    if len(used) > 1:
        yield "Counts on the two sides of such a date cannot be compared."
    if days[0] < _TIERS_BEGIN:
        yield f"Before {_TIERS_BEGIN}, these countries are left out: {', '.join(_PROTECTED.split())}."
    if days[-1] >= _TIERS_BEGIN:
        absent = "; ".join(f"from {day}, {joined(names)}" for day, names in _UNPUBLISHED.items() if day <= days[-1])
        yield (
            f"From {_TIERS_BEGIN}, a country that Wikimedia rates at medium risk needs 550 views (±177), and one at "
            f"higher risk 1,000 (±353). These are left out: {absent}."
        )
    if refilled := _REFILLED.intersection(days):
        yield f"Wikimedia refilled {describe_many_days(refilled)} with a threshold of 450."
    if any(DATA_SETS[-1].first_day <= day <= _LAST_REFILLED_FOR_THE_US for day in days):
        yield f"Up to {_LAST_REFILLED_FOR_THE_US}, the United States is absent or has a threshold of 450 on most days."
    yield "Turkey, Czechia and the Netherlands are often absent through a fault at Wikimedia."
