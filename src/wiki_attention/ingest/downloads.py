"""How many downloads are held, and removing those that have served their purpose."""

from contextlib import suppress

from wiki_attention.base.atomic import remove
from wiki_attention.config import Config

# So many view files are downloaded before their turn. It keeps the line busy while a snapshot is built.
FILES_AHEAD = 3


def clear_downloads(config: Config, pattern: str) -> None:
    """Remove the downloads that match a pattern, also those of a killed run, unless the config keeps them."""
    if not config.keep_raw:
        for path in list(config.downloads.glob(pattern)):
            remove(path)
    with suppress(OSError):
        config.downloads.rmdir()
