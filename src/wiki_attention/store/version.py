"""The version of what is stored. Raising it needs a migration: stored data must open in every later release."""

from pathlib import Path

from wiki_attention.base.errors import WikiAttentionError

FORMAT_VERSION = 2


def check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise WikiAttentionError(
            f"{path} is in store format {version}, and this release reads formats up to {FORMAT_VERSION}. "
            "Upgrade wiki-attention. Nothing was changed."
        )
