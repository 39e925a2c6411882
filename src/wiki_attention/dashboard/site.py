"""The dashboard as static files. It holds what the server would answer, as far as that can be listed."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wiki_attention.base.atomic import UNFINISHED, remove
from wiki_attention.base.errors import UsageError
from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.bundle import CONTENT_POLICY, INDEX, bundle_files
from wiki_attention.dashboard.encoding import Payload, day_of, encode
from wiki_attention.dashboard.pages import pages
from wiki_attention.dashboard.payloads import Payloads
from wiki_attention.workspace import Workspace

_MARKER = ".wiki-attention-site"
_MOST_READ_PAGES = 1000

Files = Iterator[tuple[str, Any]]


def write_site(workspace: Workspace, folder: Path) -> None:
    """An earlier copy is replaced once the new one is whole. Other files, such as CNAME or .git, stay."""
    fixed = bundle_files() | {_MARKER: b""}
    policy = f'<head>\n    <meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}" />'
    fixed[INDEX] = fixed[INDEX].replace(b"<head>", policy.encode(), 1)
    entries = sorted({name.partition("/")[0] for name in fixed} | {addresses.FOLDER})
    taken = [name for name in entries if (folder / name).exists()]
    if taken and _MARKER not in taken:
        raise UsageError(f"{folder} already has {', '.join(taken)}, which a site would replace. Name another folder.")

    payloads = Payloads(workspace)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(UNFINISHED, ".", folder) as draft:
        for name, content in fixed.items():
            _write(Path(draft, name), content)
        for name, payload in _Copy(payloads).files():
            _write(Path(draft, name), encode(payload))
        for name in entries:
            remove(folder / name)
            Path(draft, name).replace(folder / name)
    (folder / ".nojekyll").touch()  # GitHub Pages then serves the files as they are.


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


class _Copy:
    """Holds every day's most read, each event's peak day above normal, and the pages that those name most."""

    def __init__(self, payloads: Payloads) -> None:
        self._payloads, self._task = payloads, payloads.workspace.reporter.task
        self._themes, self._events = range(len(payloads.themes.themes)), payloads.overview["events"]
        self._read: Counter[int] = Counter()
        self._named = {page["id"] for event in self._events for page in event["pages"]}

    def files(self) -> Files:
        yield addresses.COVERAGE, self._payloads.coverage
        for theme in self._themes:
            yield addresses.SERIES.format(theme=theme), self._payloads.series(str(theme))
        yield from self._most_read()
        yield from self._above_normal()
        held: list[Payload] = []
        for page in self._pages():
            held.append({key: page[key] for key in ("id", "title", "total")})
            yield addresses.PAGE.format(page_id=page["id"]), page
        yield addresses.SEARCH, sorted(held, key=lambda page: -page["total"])
        yield addresses.OVERVIEW, self._payloads.overview | {"heldPages": [page["id"] for page in held]}

    def _most_read(self) -> Files:
        with self._task("Writing rankings", len(self._payloads.months)) as advance:
            for month in self._payloads.months:
                for theme in self._themes:
                    days = self._payloads.most_read(str(theme), month)
                    for page_id, *_, part in (p for day in days.values() for s in day["seeds"] for p in s["pages"]):
                        self._read[page_id] += part
                    yield addresses.MOST_READ.format(theme=theme, month=month), days
                advance(1)

    def _above_normal(self) -> Files:
        with self._task("Explaining events", len(self._events)) as advance:
            for event in self._events:
                where = {"theme": str(event["theme"]), "day": str(day_of(event["day"]))}
                ranking = self._payloads.above_normal(**where)
                self._named |= {page[0] for seed in ranking["seeds"] for page in seed["pages"][:1]}
                yield addresses.ABOVE_NORMAL.format(**where), ranking
                advance(1)

    def _pages(self) -> Iterator[Payload]:
        chosen = sorted(self._named | {page_id for page_id, _ in self._read.most_common(_MOST_READ_PAGES)})
        with self._task("Writing articles", len(chosen)) as advance:
            for page in pages(self._payloads.themes, chosen):
                yield page
                advance(1)
