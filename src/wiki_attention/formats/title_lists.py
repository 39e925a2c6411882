"""A user's file or data frame of titles, perhaps with a group and an event's date for each."""

from collections.abc import Iterator
from datetime import date

from wiki_attention.base.dates import Latest, is_day_first, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.user_table import (
    THEME_HEADINGS,
    TITLE_HEADINGS,
    TableSource,
    UserTable,
    plain_heading,
    read_user_table,
)

_TITLES = {"title": (*TITLE_HEADINGS, "names_q", "names_u")}
_GROUPS = {"group": ("group", "groups", *THEME_HEADINGS)}
_DATES = {"date": ("event_date", "date")}


def read_title_list(
    source: TableSource, reporter: Reporter, *, dated: bool, latest: Latest | None = None
) -> Iterator[tuple[str, str | None, date | None]]:
    """Yield each row's title, its group and, if `dated`, its date. A note names the unused columns."""
    table = read_user_table(source, _TITLES, {**_GROUPS, **(_DATES if dated else {})})
    if dated and "date" not in table.columns and (heading := _lone_date_column(table)):
        table.columns["date"] = table.others.pop(heading)
        reporter.note(f"{table.source.name}: the dates are those of the column {heading!r}.")
    if table.others:
        reporter.note(f"{table.source.name}: columns not used: {', '.join(table.others)}.")

    groups, dates = table.columns.get("group"), table.columns.get("date")
    day_first = is_day_first(dates or ())
    spellings: dict[str, str] = {}  # A group is spelled as where it first appears.
    for row, title in enumerate(table.columns["title"]):
        group = groups[row] if groups else ""
        if dates and not dates[row]:
            raise table.fault(row, "the date is empty")
        try:
            day = parse_date(dates[row], latest=latest, day_first=day_first) if dates else None
        except UsageError as error:
            raise table.fault(row, str(error)) from None
        yield title, spellings.setdefault(group.casefold(), group) or None, day


def _lone_date_column(table: UserTable) -> str | None:
    """Find the one column that is headed as a date, such as `Death date`, or that holds days."""
    found = [
        heading
        for heading, cells in table.others.items()
        if "date" in plain_heading(heading).split("_") or all(map(_is_day, filter(None, cells)))
    ]
    return found[0] if len(found) == 1 else None


def _is_day(cell: str) -> bool:
    """Tell whether a cell names one day. Digits alone may be an id or a count."""
    day_first = is_day_first([cell]) is not False
    try:
        first, last = (parse_date(cell, end=end, day_first=day_first) for end in (False, True))
    except UsageError:
        return False
    return first == last and not cell.isdecimal()
