"""Keeping made-up data apart from real data. A file marks each source and each store that holds made-up data."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.config import Config
from wiki_attention.store import format_1
from wiki_attention.store.snapshot import SnapshotStore

_MARKER = "SYNTHETIC.txt"


def mark_synthetic(folder: Path) -> None:
    """Mark a source or a store."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_bytes(b"The data in this folder is made up, and says nothing about Wikipedia.\n")


def holds_synthetic(store: Path) -> bool:
    """Tell whether a store was filled with made-up data."""
    return _is_marked(store) or format_1.is_demo_store(store)


def claim_store(config: Config, sources: Sequence[str | Path] = ()) -> None:
    """Refuse to add real data to a synthetic store, or the reverse. Call it under the lock, before any is written.

    `sources` are the folders or URLs that will be read, by default the config's.
    """
    store = config.paths.intermediate
    kinds = {
        source: _is_synthetic_source(config, source)
        for source in sources or (config.source, config.sql_source or config.source)
        if "://" in str(source) or Path(source).exists()
    }
    has_data = any(path.is_file() for folder in ("snapshot", "views") for path in (store / folder).rglob("[!.]*"))
    synthetic = has_data and holds_synthetic(store)
    if any(kinds.values()) and not synthetic:
        synthetic = not has_data or _has_own_snapshot(config)
    for source, kind in kinds.items():
        if kind != synthetic:
            held, offered = ("synthetic", "real") if synthetic else ("real", "synthetic")
            raise UsageError(
                f"{store} is a store of {held} data, and {source} has {offered} data. They never share a store: "
                "name another folder with --data. Nothing was changed."
            )
    if not synthetic:
        (store / _MARKER).unlink(missing_ok=True)
    elif not _is_marked(store):
        mark_synthetic(store)


def _is_synthetic_source(config: Config, source: str | Path) -> bool:
    # The demo's config says `synthetic` of the source beside its store, and not of one that a flag puts in its place.
    own = config.paths.intermediate.with_name("source")
    return _is_marked(Path(source)) or (config.synthetic and (not own.is_dir() or Path(source) == own.resolve()))


def _has_own_snapshot(config: Config) -> bool:
    """Tell whether the snapshot was made from the config's source, so that an unmarked store is of its kind."""
    source = Path(config.sql_source or config.source)
    with suppress(OSError, WikiAttentionError):
        if snapshot := SnapshotStore(config.paths.intermediate / "snapshot", config.wiki).current():
            return all((source / file["path"]).stat().st_size == file["size"] for file in snapshot.info.inputs)
    return False


def _is_marked(folder: Path) -> bool:
    return os.path.exists(folder / _MARKER)  # noqa: PTH110, because a URL is no valid path on Windows.
