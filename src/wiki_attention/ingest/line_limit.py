"""Noticing a monthly file that Wikimedia's query cut off at a thousand million lines, as it could until 2023-03.

Such a file is a whole bzip2 stream, so only its last rows can tell: they are sorted by wiki and title, and a whole
month reaches at least as far as any of its days.
"""

from contextlib import suppress

from wiki_attention.base.dates import Month
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump, first_daily_dump

_FIRST_MONTH_WITHOUT_LIMIT = Month(2023, 3)
# Published files take about ten bytes a line.
_FEWEST_BYTES_AT_THE_LIMIT = 4 * 10**9
_LAST_LANGUAGE = b"zu."


def is_cut_short(source: Source, monthly: ViewDump, project: str) -> bool:
    """Tell whether a monthly file ends before the wiki's rows do."""
    if monthly.month >= _FIRST_MONTH_WITHOUT_LIMIT:
        return False
    daily = first_daily_dump(source, monthly.agent, monthly.month)
    if daily is None and monthly.file.size < _FEWEST_BYTES_AT_THE_LIMIT:
        return False

    from wiki_attention.formats.pageview_seek import last_row
    from wiki_attention.ingest.prefetch import peek

    with suppress(DamagedFileError):  # Reading the file will report that.
        end = peek(source, monthly, last_row)
        if end is None or end.project > project.encode():
            return False
        if daily is None:
            return not end.project.startswith(_LAST_LANGUAGE)
        return (peek(source, daily, last_row) or end) > end
    return False
