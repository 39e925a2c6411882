"""Removing downloads that have served their purpose."""

from contextlib import suppress

from wiki_attention.base.atomic import remove
from wiki_attention.config import Config


def clear_downloads(config: Config, pattern: str) -> None:
    """Remove the downloads that match a pattern, also those of a killed run, unless the config keeps them."""
    if not config.keep_raw:
        for path in list(config.downloads.glob(pattern)):
            remove(path)
    with suppress(OSError):
        config.downloads.rmdir()
