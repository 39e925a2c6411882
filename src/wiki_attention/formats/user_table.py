"""Lists and tables that users write or save from a spreadsheet. Every cell stays text."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from wiki_attention.base.errors import UsageError
from wiki_attention.formats.namespaces import Namespaces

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
# Quarry gives namespaces by number. Every wiki takes their English names.
_NAMESPACES = {str(entry.number): entry.name for entry in Namespaces().entries}

Headings = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class UserTable:
    path: Path
    columns: dict[str, list[str]]  # Only those that the file has.
    lines: list[int]  # Where each row is in the file.
    others: dict[str, list[str]]  # The columns that were not asked for, by heading as written.

    def fault(self, row: int, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.lines[row]}: {cause}")


def read_user_table(path: Path, required: Headings, optional: Headings | None = None) -> UserTable:
    """Read the wanted columns, each given with the headings it may have, best first and in lower case.

    The separator, the headings' case, other columns, empty rows and lines above the header do not matter.
    If only one column is required, a bare list will do. No cell of a required column is empty.
    The first required column holds titles: a column `namespace`, as PetScan writes it, becomes their prefix.
    """
    lines, headings = _read_lines(path), {**required, **(optional or {})}
    first, separator, places = _find_header(path, lines, required, headings)
    rows = _split_rows(path, lines, first, separator) if separator else _list_rows(path, lines, first)
    header = _headings(lines[first - 1], separator) if separator else [""]
    numbers: list[int] = []
    columns: list[list[str]] = [[] for _ in header]
    for number, cells in rows:
        numbers.append(number)
        for column, cell in zip(columns, chain(cells, repeat("")), strict=False):
            column.append(cell)
    if not numbers:
        raise UsageError(f"{path}: it has no rows")

    table = UserTable(path, {name: columns[place] for name, place in places.items()}, numbers, {})
    for name in required:
        if "" in table.columns[name]:
            raise table.fault(table.columns[name].index(""), f"the {name} is empty")
    for place, (heading, column) in enumerate(zip(header, columns, strict=True)):
        if plain_heading(heading) in _NAMESPACE_HEADINGS:
            titles = table.columns[next(iter(required))]
            titles[:] = map(_with_namespace, titles, column)
        elif place not in places.values() and any(column):
            table.others[heading or f"column {place + 1}"] = column
    return table


def plain_heading(heading: str) -> str:
    """Spell a heading in lower case, with underscores."""
    return re.sub(r"[\s_-]+", "_", heading.strip().strip('"').strip().lower())


def _with_namespace(title: str, namespace: str) -> str:
    if namespace.lower() in _ARTICLE_NAMESPACE or "://" in title:
        return title
    prefix = _NAMESPACES.get(namespace, namespace)
    return title if plain_heading(title).startswith(f"{plain_heading(prefix)}:") else f"{prefix}:{title}"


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
        line = text.count("\n", 0, found.start()) + 1
        raise UsageError(f"{path}, line {line}: it holds the control character {found[0]!r}")
    lines = unicodedata.normalize("NFC", text).split("\n")
    return ["\n" if _MARKDOWN.match(line) else line + "\n" for line in lines]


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
        wanted = "; and one of ".join(", ".join(names) for names in required.values())
        raise UsageError(f"{path}: no header found. Name the columns in its first line, with one of {wanted}")
    return 0, "", dict.fromkeys(required, 0)


def _headings(line: str, separator: str) -> list[str]:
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
                raise UsageError(f"{path}, line {number}: a quotation mark is not closed on its line")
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
        if cell := _unquoted(cell, is_spreadsheet).strip():
            yield number, [cell]


def _unquoted(cell: str, surely_csv: bool) -> str:
    """Remove a spreadsheet's quotation marks. Those of `"Heroes"` may be the title's own."""
    is_quoted = cell.startswith('"') and re.fullmatch(r'"([^"]|"")*"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted and (surely_csv or re.search(',|""', cell)) else cell
