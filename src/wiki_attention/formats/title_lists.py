"""A user's file or data frame of titles, perhaps with a group and an event's date for each."""

from collections.abc import Iterator
from datetime import date

from wiki_attention.base.dates import Latest, is_day_first, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.pasted import item_url
from wiki_attention.formats.user_table import (
    THEME_HEADINGS,
    TITLE_HEADINGS,
    TableSource,
    UserTable,
    plain_heading,
    read_user_table,
)

_ITEM_HEADINGS = ("item", "wikidata", "qid")
_TITLES = {"title": (*TITLE_HEADINGS, "names_q", "names_u", *_ITEM_HEADINGS)}
_GROUPS = {"group": ("group", "groups", *THEME_HEADINGS)}
_DATES = {"date": ("event_date", "date")}


def read_title_list(
    source: TableSource, reporter: Reporter, *, dated: bool, latest: Latest | None = None
) -> Iterator[tuple[str, str | None, date | None]]:
    """Yield each row's title, its group and, if `dated`, its date. A note names the unused columns."""
    table = read_user_table(source, _TITLES, {**_GROUPS, **(_DATES if dated else {})})
    _read_items(table)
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


def _read_items(table: UserTable) -> None:
    """Name the pages by their Wikidata ids, if the table has those and no titles. A `name` beside them is a label."""
    titles = table.columns["title"]
    if table.headings["title"] in _ITEM_HEADINGS:
        for row, cell in enumerate(titles):
            if not (url := item_url(cell)):
                raise table.fault(row, f"{cell!r} is no Wikidata id, such as Q42. Head a column of titles with `title`")
            titles[row] = url
    elif table.headings["title"] == "name":
        for heading, cells in table.others.items():
            if plain_heading(heading) in _ITEM_HEADINGS and all(urls := [item_url(cell) or "" for cell in cells]):
                del table.others[heading]
                table.others["name"], table.columns["title"] = titles, urls
                return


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
