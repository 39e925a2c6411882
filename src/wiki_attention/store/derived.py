"""The one owner of every cache in a store: it names, keys, validates, writes and sweeps them.

An entry is a folder, `<code>/<kind>/<label>/<key>/`. `code` is a fingerprint of this package and `key` one of the
inputs, so a stale entry is never found. One that is cut, empty or changed fails its checksums and is made anew.
Many processes may fill a cache at once: an entry appears by one rename, and a draft is locked while it is written.
"""

import atexit
import errno
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa

from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.fingerprint import fingerprint, package_fingerprint
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.checksums import checksum, is_intact

_CHECKSUMS, _TABLE, _DRAFTS = "checksums.json", "table.arrow", "drafts"
_NOT_WRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS)
_FORMAT_1_CACHES = ("resolved", "weights")


class Cache:
    """The caches of one wiki's store. Those of a read-only store go to the user's cache folder."""

    def __init__(self, store: Path, project: str) -> None:
        self._store, self._project = store, project
        self.opened = time.time_ns()

    def entry(self, kind: str, label: str, *inputs: object, keep: int = 1) -> "Entry":
        """Name the entry of a `kind`, such as `series`, for a `label`, such as a month.

        `inputs` are all that its content depends on, code aside. Writing it removes the label's entries for other
        inputs, but for the newest `keep - 1`.
        """
        place = Path(package_fingerprint()[:8], kind, quote(label, safe="+"), fingerprint(*inputs))
        return Entry(self, place, keep)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield an empty folder that no sweep touches, and remove it afterwards."""
        from filelock import FileLock

        for root in self.roots():
            try:
                (root / _DRAFTS).mkdir(parents=True, exist_ok=True)
                folder = root / _DRAFTS / os.urandom(6).hex()
                lock = FileLock(folder.with_suffix(".lock"))
                lock.acquire()
                break
            except OSError as error:
                if error.errno not in _NOT_WRITABLE:
                    raise
                refusal = error
        else:
            raise refusal
        try:
            folder.mkdir()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
            with suppress(OSError):
                folder.with_suffix(".lock").unlink()

    def sweep(self) -> None:
        """Remove the drafts of processes that were killed, and the entries of other releases."""
        from filelock import FileLock

        for name in _FORMAT_1_CACHES:
            shutil.rmtree(self._store / name, ignore_errors=True)
        root = next(self.roots())
        for folder in list(root.glob("*")):
            if folder.name not in (package_fingerprint()[:8], _DRAFTS):
                shutil.rmtree(folder, ignore_errors=True)
        for folder in {path.with_suffix("") for path in root.glob(f"{_DRAFTS}/*")}:
            with suppress(OSError):  # The lock is held, or Windows has a file open.
                with FileLock(folder.with_suffix(".lock"), blocking=False):
                    shutil.rmtree(folder, ignore_errors=True)
                folder.with_suffix(".lock").unlink()

    def roots(self) -> Iterator[Path]:
        """Yield the folders that may hold entries, the preferred one first."""
        yield self._store / "cache" / self._project
        import platformdirs

        name = fingerprint(self._store, self._project)
        yield platformdirs.user_cache_path("wiki-attention") / "stores" / name
        yield _private_folder() / name


class Entry:
    """One cached result. Whether it exists is settled when it is first asked for."""

    def __init__(self, cache: Cache, place: Path, keep: int) -> None:
        self._cache, self._place, self._keep = cache, place, keep
        self.key = fingerprint(place.as_posix())
        self._found: Path | None = None

    def find(self) -> Path | None:
        """Give the entry's folder, or None if it is absent or damaged."""
        self._found = self._found or next(filter(_is_whole, (root / self._place for root in self._cache.roots())), None)
        return self._found

    def folder(self, fill: Callable[[Path], object]) -> Path:
        """Give the entry's folder. If there is none, `fill` first writes its files into the folder that it is given."""
        if not self.find():
            with self.writing() as draft:
                fill(draft)
        return self.require()

    def table(self, make: Callable[[], pa.Table] | None = None) -> pa.Table:
        """Give an entry that is one table, mapped and not read. If there is none, it is what `make` returns."""
        if make and not self.find():
            self.save(make())
        return map_arrow(self.require() / _TABLE)

    def save(self, table: pa.Table, *, replace: bool = False) -> None:
        """Write an entry that is one table. `replace` is for content that grows under the same key."""
        with self.writing(replace=replace) as draft:
            save_arrow(draft / _TABLE, table)

    @contextmanager
    def writing(self, *, replace: bool = False) -> Iterator[Path]:
        """Yield an empty folder, which becomes the entry if the block succeeds."""
        with self._cache.draft() as scratch:
            draft, target = scratch / "new", scratch.parents[1] / self._place
            draft.mkdir()
            yield draft
            sums = {path.name: checksum(path) for path in sorted(draft.iterdir())}
            (draft / _CHECKSUMS).write_bytes(json.dumps(sums).encode())
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # Another process is doing the same, or Windows has a file open.
                others = sorted(set(target.parent.iterdir()) - {target}, key=lambda path: -path.stat().st_mtime_ns)
                for outdated in others[self._keep - 1 :]:
                    if outdated.stat().st_mtime_ns < self._cache.opened:  # A newer one may be of a newer store.
                        outdated.rename(scratch / outdated.name)
            with suppress(FileNotFoundError):
                if target.exists() and (replace or not _is_whole(target)):
                    target.rename(scratch / "old")
            try:
                draft.rename(target)
            except OSError:
                if not _is_whole(target):  # Else another process was first, with the same content.
                    raise
            self._found = target

    def require(self) -> Path:
        """Give the folder of an entry that was just found or written."""
        if folder := self.find():
            return folder
        raise StoreChangedError(self._place)


def _is_whole(folder: Path) -> bool:
    try:
        sums = json.loads((folder / _CHECKSUMS).read_bytes())
        return all(is_intact(folder / name, expected) for name, expected in sums.items())
    except (OSError, ValueError):
        return False


@cache
def _private_folder() -> Path:
    """Give a folder that lasts as long as this process, for a user who can write nowhere else."""
    folder = Path(tempfile.gettempdir(), f"wiki-attention-{os.urandom(8).hex()}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
