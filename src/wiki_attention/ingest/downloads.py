"""Removing downloads that have served their purpose."""

from contextlib import suppress

from wiki_attention.base.atomic import remove
from wiki_attention.config import Config


def clear_downloads(config: Config, pattern: str) -> None:
    """That includes what a killed run left, and files that the plan no longer names."""
    if not config.keep_raw:
        for path in list(config.downloads.glob(pattern)):
            remove(path)
    with suppress(OSError):
        config.downloads.rmdir()
