"""The record by which the export stage knows which files are current."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wiki_attention.base.atomic import write_json
from wiki_attention.base.fingerprint import fingerprint


class Manifest:
    """What each exported file was made from. Only files listed here are ever removed."""

    def __init__(self, path: Path, folder: Path) -> None:
        self._path, self._folder = path, folder
        self._files: dict[str, list[str]] = json.loads(path.read_bytes()) if path.is_file() else {}
        self._wanted: set[str] = set()
        self.changed = False

    def is_due(self, names: list[str], data: str, options: object = None) -> bool:
        self._wanted.update(names)
        return any(self._files.get(name) != [data, fingerprint(options), self._stamp(name)] for name in names)

    @contextmanager
    def writing(self, entries: dict[str, tuple[str, object]]) -> Iterator[None]:
        self._save({name: [""] for name in entries})
        yield
        self._save({name: [data, fingerprint(options), self._stamp(name)] for name, (data, options) in entries.items()})

    def remove_outdated(self, current: set[str]) -> None:
        """Files of other themes or an older store must not lie beside the new ones. Other formats may stay."""
        outdated = [
            name for name, (data, *_) in self._files.items() if name not in self._wanted and data not in current
        ]
        for name in outdated:
            (self._folder / name).unlink(missing_ok=True)
            del self._files[name]
        if outdated:
            self._save({})

    def _stamp(self, name: str) -> str:
        path = self._folder / name
        return str(path.stat().st_size) if path.is_file() else "absent"

    def _save(self, entries: dict[str, list[str]]) -> None:
        self._files, self.changed = self._files | entries, True
        write_json(self._path, dict(sorted(self._files.items())))
