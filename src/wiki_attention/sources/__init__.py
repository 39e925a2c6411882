"""Where bytes come from: a folder or an HTTP server laid out like Wikimedia's."""

from pathlib import Path

from wiki_attention.sources.folder import FolderSource
from wiki_attention.sources.source import Source


def open_source(location: str) -> Source:
    return FolderSource(Path(location))
