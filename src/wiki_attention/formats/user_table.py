"""Lists and tables that users write, save from a spreadsheet or pass as a data frame. Every cell is read as text."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from wiki_attention.base.errors import UsageError
from wiki_attention.base.user_frame import Frame, UserFrame, is_frame
from wiki_attention.formats.pasted import in_namespace

MAX_TABLE_BYTES = 2**30
TITLE_HEADINGS = ("title", "titles", "page_title", "article", "articles", "page", "pages", "url", "name")
THEME_HEADINGS = ("theme", "themes", "macro", "label", "topic", "group")

_SEPARATORS = "\t;,|"
_HEADER_LINES = 30
_MAX_HEADER_LENGTH = 100_000
# The fence around a table that was copied from Markdown, and the rule under its header.
_MARKDOWN = re.compile(r"```|[ :-]*\|[ :-]*--[ :|-]*$")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_NAMESPACE_HEADINGS = ("namespace", "page_namespace", "ns")
_ARTICLE_NAMESPACE = ("", "0", "main", "(main)", "article", "(article)")
_QUOTED_CELL = re.compile(r'(?<![^\n\t;,|]) *+"[^"]*+(?:""[^"]*+)*+"( *+(?![^\n\t;,|]))?')
_BREAK = "\v"  # Stands for a line break inside a cell. As a control character, it cannot be in the file.
_BREAKS = re.compile(r" *[\v\r\n]\s*")
_NOT_CLOSED = "a quotation mark is not closed"
_READ_AS_TEXT = "With pandas, read titles with `dtype=str, keep_default_na=False`, or 007 and NaN are lost."

Headings = Mapping[str, Sequence[str]]
TableSource = str | Path | Frame


@dataclass(frozen=True)
class UserTable:
    source: Path | UserFrame  # For messages: either has a short `name`, and a full one as its `str`.
    columns: dict[str, list[str]]  # Only those that the table has.
    lines: list[Any]  # Each row's line in the file, or its label in the frame.
    others: dict[str, list[str]]  # The columns that were not asked for, by heading as written.
    headings: dict[str, str]  # The plain heading under which each of `columns` was found; empty for a bare list.

    def place(self, row: int) -> str:
        """Name a row as the user sees it."""
        return f"{'line' if isinstance(self.source, Path) else 'row'} {self.lines[row]}"

    def fault(self, row: int, cause: str) -> UsageError:
        return UsageError(f"{self.source}, {self.place(row)}: {cause}")


class _Cells(NamedTuple):
    """A file or a frame, cut into columns and without its empty rows."""

    source: Path | UserFrame
    header: list[str]
    places: dict[str, int]  # Of the wanted columns.
    lines: list[Any]
    columns: list[list[str]]


def read_user_table(source: TableSource, required: Headings, optional: Headings | None = None) -> UserTable:
    """Read the wanted columns of a file or a frame. Each comes with its headings, best first and in lower case.

    The separator, the headings' case, other columns, empty rows and lines above the header do not matter.
    If only one column is required, a bare list will do. No cell of a required column is empty.
    The first required column holds titles: a column `namespace`, as PetScan writes it, becomes their prefix.
    """
    headings = {**required, **(optional or {})}
    if isinstance(source, str | PathLike):
        cells = _file_cells(Path(source), required, headings)
    elif is_frame(source):
        cells = _frame_cells(UserFrame.of(source), required, headings)
    else:
        raise UsageError(f"expected a file's path or a data frame, not a {type(source).__name__}")
    if not cells.lines:
        raise UsageError(f"{cells.source}: it has no rows")

    wanted = {name: list(map(_on_one_line, cells.columns[place])) for name, place in cells.places.items()}
    found = {name: plain_heading(cells.header[place]) for name, place in cells.places.items()}
    table = UserTable(cells.source, wanted, cells.lines, {}, found)
    for name in required:
        if "" in table.columns[name]:
            raise table.fault(table.columns[name].index(""), f"the {name} is empty")
    for place, (heading, column) in enumerate(zip(cells.header, cells.columns, strict=True)):
        if plain_heading(heading) in _NAMESPACE_HEADINGS:
            titles = table.columns[next(iter(required))]
            titles[:] = map(_with_namespace, titles, column)
        elif place not in cells.places.values() and any(column):
            table.others[_on_one_line(heading) or f"column {place + 1}"] = column
    return table


def _file_cells(path: Path, required: Headings, headings: Headings) -> _Cells:
    lines = _read_lines(path)
    first, separator, places = _find_header(path, lines, required, headings)
    rows = _split_rows(path, lines, first, separator) if separator else _list_rows(path, lines, first)
    header = _headings(lines[first - 1], separator) if first else [""]
    found = _Cells(path, header, places, [], [[] for _ in header])
    titles = found.columns[places[next(iter(required))]]
    for number, cells in rows:
        found.lines.append(number)
        for column, cell in zip(found.columns, chain(cells, repeat("")), strict=False):
            column.append(cell)
        # A title with both a line break and a separator is really several rows between two stray quotation marks.
        if _BREAK in titles[-1] and separator in titles[-1]:
            raise UsageError(f"{path}, line {number}: {_NOT_CLOSED}")
    return found


def _frame_cells(frame: UserFrame, required: Headings, headings: Headings) -> _Cells:
    header = [str(heading).strip() for heading in frame.headings]
    is_bare_list = frame.headings == [0] and len(required) == 1
    places = dict.fromkeys(required, 0) if is_bare_list else _places(header, headings)
    if not required.keys() <= places.keys():
        raise UsageError(f"{frame}: no header found. Name the columns with one of {_wanted(required)}")
    texts = [list(map(_cell_text, column)) for column in frame.columns]
    name = next(iter(required))
    # A missing cell in a list of titles is no empty row: pandas reads the titles NaN, None and NA as missing.
    rows = [
        row
        for row, cells in enumerate(zip(*texts, strict=True))
        if any(cells) or (len(cells) == 1 and frame.columns[0][row] is None)
    ]
    for row in rows:
        if not isinstance(title := frame.columns[places[name]][row], str):
            fault = "is empty" if title is None else f"{title!r} is not text"
            raise UsageError(f"{frame}, row {frame.row_labels[row]}: the {name} {fault}. {_READ_AS_TEXT}")
    labels = [frame.row_labels[row] for row in rows]
    return _Cells(frame, header, places, labels, [[column[row] for row in rows] for column in texts])


def _cell_text(cell: Any) -> str:
    """Write a frame's cell as a file would hold it. pandas makes floats of whole numbers if one is missing."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip()


def _on_one_line(cell: str) -> str:
    return cell if cell.isprintable() else _BREAKS.sub(" ", cell)


def _wanted(required: Headings) -> str:
    return "; and one of ".join(", ".join(names) for names in required.values())


def plain_heading(heading: str) -> str:
    """Spell a heading in lower case, with underscores."""
    return re.sub(r"[\s_-]+", "_", heading.strip().strip('"').strip().lower())


def _with_namespace(title: str, namespace: str) -> str:
    if namespace.lower() in _ARTICLE_NAMESPACE or "://" in title:
        return title
    if plain_heading(title).startswith(f"{plain_heading(namespace)}:") and not namespace.isdecimal():
        return title
    return in_namespace(title, namespace)


def _read_lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise UsageError(f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 30} GB")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path}, byte {error.start}: not UTF-8 text; save it as UTF-8 text or as 'CSV UTF-8'"
        ) from None
    if found := _CONTROL.search(text):
        number = text.count("\n", 0, found.start()) + 1
        raise UsageError(f"{path}, line {number}: it holds the control character {found[0]!r}")
    text = _QUOTED_CELL.sub(_with_breaks_marked, unicodedata.normalize("NFC", text))
    lines = []
    for line in text.split("\n"):
        # A row of several lines is followed by empty ones, so that later rows keep their numbers.
        lines += ["\n" if _MARKDOWN.match(line) else line + "\n", *"\n" * line.count(_BREAK)]
    return lines


def _with_breaks_marked(quoted: re.Match[str]) -> str:
    """Mark the line breaks between two quotation marks, if the second one ends a cell."""
    return quoted[0] if quoted[1] is None else quoted[0].replace("\n", _BREAK)


def _find_header(
    path: Path, lines: list[str], required: Headings, headings: Headings
) -> tuple[int, str, dict[str, int]]:
    """Find the first line after the header, the separator (none for a list), and each column's place."""
    for number, line in enumerate(lines[:_HEADER_LINES]):
        for separator in filter(line.__contains__, _SEPARATORS):
            places = _places(_headings(line, separator), headings)
            is_a_title = len(places) == 1 and re.match(r"[A-Z]\w+,[ _]", line)  # Page, Arizona
            if required.keys() <= places.keys() and not is_a_title:
                return number + 1, separator, places
        # Lower down in a list, `Name` or `Title` is an article.
        under_a_caption = number > 0 and not lines[number - 1].strip() and _is_spreadsheet(path)
        may_head = under_a_caption or not "".join(lines[:number]).strip()
        if may_head and required.keys() <= _places([line], headings).keys():
            return number + 1, "", _places([line], headings)
    if len(required) > 1 or _has_columns(path, lines):
        advice = f"Name the columns in its first line, with one of {_wanted(required)}"
        raise UsageError(f"{path}: no header found. {advice}")
    return 0, "", dict.fromkeys(required, 0)


def _headings(line: str, separator: str) -> list[str]:
    if not separator:
        return [line.strip()]
    cells = next(csv.reader([line[:_MAX_HEADER_LENGTH]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _places(cells: list[str], headings: Headings) -> dict[str, int]:
    names = [plain_heading(cell) for cell in cells]
    found = {column: [name for name in options if name in names] for column, options in headings.items()}
    return {column: names.index(present[0]) for column, present in found.items() if present}


def _is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def _has_columns(path: Path, lines: list[str]) -> bool:
    """Tell a table from a list. A title never holds a tab, and a comma or semicolon nearly always before a space."""
    filled = [re.sub(r'"[^"]*"', "x", line.strip()) for line in lines[:_HEADER_LINES] if line.strip()]
    separated = _is_spreadsheet(path) and len(filled) > 1
    return any("\t" in line for line in filled) or (
        separated and all(re.search(r"[,;][^ _,;]", line) for line in filled)
    )


def _split_rows(path: Path, lines: list[str], first: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    width = len(_headings(lines[first - 1], separator))
    # Tab-separated files are rarely quoted, and a title may start with a quotation mark.
    quote = None if separator == "\t" else '"'
    body = (_with_doubled_quotes(line, separator) if '\\"' in line else line for line in lines[first:])
    reader = csv.reader(body if quote else lines[first:], delimiter=separator, skipinitialspace=True, quotechar=quote)
    quote_all = separator == "\t" and lines[first - 1].startswith('"')
    number = first
    try:
        for number, cells in enumerate(reader, first + 1):
            if first + reader.line_num != number:
                raise UsageError(f"{path}, line {number}: {_NOT_CLOSED}")
            cells = [cell.strip() for cell in cells]
            if any(cells[width:]):
                raise UsageError(
                    f"{path}, line {number}: more cells than the header has. "
                    f"Put quotation marks around text that holds {separator!r}."
                )
            if any(cells):
                yield number, [_unquoted(cell, quote_all) for cell in cells] if separator == "\t" else cells
    except csv.Error as error:
        raise UsageError(f"{path}, line {number + 1}: {error}") from None


def _with_doubled_quotes(line: str, separator: str) -> str:
    """Rewrite a line in which quotation marks follow a backslash, as PetScan writes them, as plain CSV."""
    try:
        next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.replace('\\"', '""')
    return line


def _list_rows(path: Path, lines: list[str], first: int) -> Iterator[tuple[int, list[str]]]:
    is_spreadsheet = _is_spreadsheet(path)
    for number, line in enumerate(lines[first:], first + 1):
        cell = line.strip().rstrip(",;") if is_spreadsheet else line.strip()
        if cell := _unquoted(cell, is_spreadsheet):
            yield number, [cell]


def _unquoted(cell: str, surely_csv: bool) -> str:
    """Remove a spreadsheet's quotation marks. Those of `"Heroes"` may be the title's own."""
    is_quoted = cell.startswith('"') and re.fullmatch(r'"([^"]|"")*"', cell)
    is_csv = is_quoted and (surely_csv or re.search(f',|""|{_BREAK}', cell))
    return cell[1:-1].replace('""', '"').strip() if is_csv else cell
