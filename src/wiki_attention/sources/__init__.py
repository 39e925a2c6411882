"""Where bytes come from: a folder or an HTTP server laid out like Wikimedia's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.sources.folder import FolderSource
from wiki_attention.sources.source import Source

if TYPE_CHECKING:
    import httpx

    from wiki_attention.sources.etiquette import Manners


@contextmanager
def open_sources(
    locations: list[str], downloads: Path, manners: "Manners", reporter: Reporter
) -> Iterator[list[Source]]:
    """Open a source for each folder or URL. They share their connections, and contact no one until asked.

    Unfinished downloads are kept in `downloads`, a folder of their own that exists only while there are any.
    """
    sources: dict[str, Source] = {each: FolderSource(Path(each)) for each in locations if "://" not in each}
    urls = {each: _url(each) for each in locations if each not in sources}
    if not urls:
        yield [sources[each] for each in locations]
        return

    from wiki_attention.sources.connections import Connections
    from wiki_attention.sources.etiquette import has_wikimedia_name
    from wiki_attention.sources.http import HttpSource
    from wiki_attention.sources.server import Server

    if not manners.contact and any(has_wikimedia_name(url.host) for url in urls.values()):
        reporter.warn("Wikimedia asks that downloads name a contact: set `contact` to your e-mail address or URL")
    allowed = max(manners.connections_to(url.host) for url in urls.values())
    connections = Connections(replace(manners, connections=allowed))
    for location, url in urls.items():
        sources[location] = HttpSource(Server(url, connections, reporter), downloads)
    try:
        yield [sources[each] for each in locations]
    finally:
        connections.close()
        with suppress(OSError):
            downloads.rmdir()


def _url(location: str) -> "httpx.URL":
    import httpx

    try:
        url = httpx.URL(location)
        if url.scheme in ("http", "https") and url.host and not url.query and (url.port or 0) < 2**16:
            return url.copy_with(fragment=None)
    except httpx.InvalidURL:
        pass
    raise UsageError(f"the source {location!r} is neither a folder nor a plain http:// or https:// address")
