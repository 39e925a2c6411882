"""The list of exported files, which tells the current ones from the outdated, and both from the user's own."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wiki_attention.base.atomic import atomic_path, draft_in, remove, rename, write_json
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.reporter import Reporter
from wiki_attention.store.checksums import checksum, is_intact

KEPT = "kept"  # The folder for the user's files that had an export's name.


class Manifest:
    """For each file: fingerprints of its data and options, then its checksum.

    A file is replaced or removed only while it has that checksum.
    """

    def __init__(self, path: Path, folder: Path, reporter: Reporter) -> None:
        self._path, self._folder, self._reporter = path, folder, reporter
        self._files = _read(path)
        self._wanted: set[str] = set()
        self.changed = False

    def is_due(self, names: list[str], data: str, options: object = None) -> bool:
        """Tell whether any of these files must be written."""
        self._wanted.update(names)
        made_from = [data, fingerprint(options)]
        return not all(self._files.get(name, [])[:2] == made_from and self._is_ours(name) for name in names)

    @contextmanager
    def writing(self, entries: dict[str, tuple[str, object]]) -> Iterator[Path]:
        """Yield an empty folder for these files, and then move them into place."""
        drafts = draft_in(self._folder)
        drafts.mkdir(parents=True)
        try:
            yield drafts
            sums = {name: checksum(drafts / name) for name in entries}
            # If the run is killed among the moves, both the old and the new files must be known as ours.
            self._save({name: ["", "", sums[name], *self._files.get(name, [])[2:]] for name in entries})
            self._keep([name for name in entries if os.path.lexists(self._folder / name) and not self._is_ours(name)])
            for name in entries:
                with atomic_path(self._folder / name) as draft:
                    rename(drafts / name, draft)
            self._save({name: [data, fingerprint(options), sums[name]] for name, (data, options) in entries.items()})
        except OSError as error:
            if error.filename:  # The draft's name would mean nothing to the user.
                error.filename = str(error.filename).replace(str(drafts), str(self._folder))
            raise
        finally:
            remove(drafts)

    def remove_outdated(self, current: set[str]) -> None:
        """Remove the files of other themes or an older store. Other formats of the same data stay."""
        outdated = [
            name for name, (data, *_) in self._files.items() if name not in self._wanted and data not in current
        ]
        for name in outdated:
            if self._is_ours(name):
                (self._folder / name).unlink()
            del self._files[name]
        if outdated:
            self._save({})

    def _is_ours(self, name: str) -> bool:
        path, sums = self._folder / name, self._files.get(name, [])[2:]
        return path.is_file() and any(is_intact(path, each) for each in sums)

    def _keep(self, names: list[str]) -> None:
        """Move the user's files out of the way, to a folder in which they replace nothing."""
        if not names:
            return
        folders = (self._folder / KEPT / str(number) for number in itertools.count(1))
        kept = next(folder for folder in folders if not os.path.lexists(folder))
        for name in names:
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            rename(self._folder / name, kept / name)
        more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        self._reporter.warn(f"changed or not written by this project, so moved to {kept}: {names[0]}{more}")

    def _save(self, entries: dict[str, list[str]]) -> None:
        self._files, self.changed = self._files | entries, True
        write_json(self._path, dict(sorted(self._files.items())))


def _read(path: Path) -> dict[str, list[str]]:
    """Read the list. If it is damaged every export is written again, and an identical old file is replaced."""
    try:
        return {name: [data, *map(str, rest)] for name, (data, *rest) in json.loads(path.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}
