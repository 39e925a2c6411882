"""Names, validates, writes, evicts and sweeps the caches of a store.

An entry is a folder, `<version>/<kind>/<label>/<key>/`. `version` stands for the kind's version in `kinds.py` and `key`
for the inputs, so a stale entry is never found. One that is cut, empty or changed fails its checksums and is made anew.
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

from wiki_attention.base.atomic import rename
from wiki_attention.base.errors import DamagedFileError, StoreChangedError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.store import format_1
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.checksums import checksum, is_intact
from wiki_attention.store.kinds import KINDS, version_key

_CHECKSUMS, _TABLE, _DRAFTS = "checksums.json", "table.arrow", "drafts"
_NOT_WRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS)
_OWN = "own"  # An empty file in each entry that was used with the config's own themes.
# Patterns for the folders that this module names. Anything else was put there by the user, and is never removed.
_VERSION, _DRAFT, _KEY = ("[0-9a-f]" * digits for digits in (8, 12, 16))


class Cache:
    """The caches of one wiki's store. Those of a read-only store go to the user's cache folder.

    `is_trial` says that the themes in use are not the config's own. Writing then evicts only other trials' entries.
    """

    def __init__(self, store: Path, project: str, *, is_trial: bool = False) -> None:
        self._store, self._project, self.is_trial = store, project, is_trial
        self.opened = time.time_ns()
        self._entries: dict[Path, Entry] = {}  # They are kept, so that each is checked only once.

    def entry(self, kind: str, label: str, *inputs: object, keep: int = 1) -> "Entry":
        """Name the entry of a `kind`, such as `series`, for a `label`, such as a month.

        `inputs` are all that its content depends on, data files included and code aside. Writing it evicts the label's
        entries for other inputs, except the `keep - 1` that were used last.
        """
        version = version_key(kind)
        place = Path(version, kind, quote(label, safe="+"), fingerprint(version, *inputs))
        return self._entries.setdefault(place, Entry(self, place, keep))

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
        """Remove the entries of outdated versions, and the drafts of processes that were killed."""
        from filelock import FileLock

        root, current = next(self.roots()), set(map(version_key, KINDS))
        _remove_files(self._store, [file for pattern in format_1.CACHE_FILES for file in self._store.glob(pattern)])
        for version in [folder for folder in root.glob(_VERSION) if folder.name not in current]:
            for folder in list(version.glob(f"*/*/{_KEY}")):
                names = {_OWN, *(_checksums(folder) or ())}
                _remove_files(root, [*(file for file in folder.glob("*") if file.name in names), folder / _CHECKSUMS])
        drafts = [*root.glob(f"{_DRAFTS}/{_DRAFT}"), *root.glob(f"{_DRAFTS}/{_DRAFT}.lock")]
        for folder in {path.with_suffix("") for path in drafts}:
            with suppress(OSError):  # The lock is held, or Windows has a file open.
                with FileLock(folder.with_suffix(".lock"), blocking=False):
                    shutil.rmtree(folder, ignore_errors=True)
                folder.with_suffix(".lock").unlink()

    def entry_folders(self) -> list[Path]:
        """List the folders of all entries that an answer might read."""
        kinds = (root / version_key(kind) / kind for root in self.roots() for kind in KINDS)
        return sorted(folder for kind in kinds for folder in kind.glob(f"*/{_KEY}"))

    def discard_if_damaged(self, folder: Path) -> bool:
        """Read all of an entry, remove it if it is damaged, and tell whether it was."""
        if _is_whole(folder, thorough=True):
            return False
        doomed = folder.parents[3] / _DRAFTS / os.urandom(6).hex()
        try:
            doomed.parent.mkdir(exist_ok=True)
            rename(folder, doomed)
        except FileNotFoundError:  # It was evicted while it was being read.
            return False
        except OSError as error:
            cause = f"this cache is damaged and cannot be removed ({error.strerror}). Delete it, and it is made anew."
            raise DamagedFileError(folder, cause) from None
        shutil.rmtree(doomed, ignore_errors=True)
        return True

    def roots(self) -> Iterator[Path]:
        """Yield the folders that may hold entries, the preferred one first."""
        yield self._store / "cache" / self._project
        yield from spare_folders(self._store, self._project)


class Entry:
    """One cached result. Whether it exists is settled when it is first asked for."""

    def __init__(self, cache: Cache, place: Path, keep: int) -> None:
        self._cache, self._place, self._keep = cache, place, keep
        self.key = fingerprint(place.as_posix())
        self._found: Path | None = None

    def find(self) -> Path | None:
        """Give the entry's folder, or None if it is absent or damaged."""
        if not self._found and (found := next(filter(_is_whole, self._folders()), None)):
            self._use(found)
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

    def save(self, table: pa.Table) -> None:
        """Write an entry that is one table."""
        with self.writing() as draft:
            save_arrow(draft / _TABLE, table)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield an empty folder, which becomes the entry if the block succeeds."""
        with self._cache.draft() as scratch:
            draft, target = scratch / "new", scratch.parents[1] / self._place
            draft.mkdir()
            yield draft
            sums = {path.name: checksum(path) for path in sorted(draft.iterdir())}
            (draft / _CHECKSUMS).write_bytes(json.dumps(sums).encode())
            target.parent.mkdir(parents=True, exist_ok=True)
            self._evict(target, scratch)
            with suppress(FileNotFoundError):
                if target.exists() and not _is_whole(target):
                    rename(target, scratch / "old")
            try:
                rename(draft, target)
            except OSError:
                if not _is_whole(target):  # Otherwise another process was first, with the same content.
                    raise
            self._use(target)

    def require(self) -> Path:
        """Give the folder of an entry that was just found or written."""
        if folder := self.find():
            return folder
        raise StoreChangedError(self._place)

    def _folders(self) -> Iterator[Path]:
        return (root / self._place for root in self._cache.roots())

    def _use(self, folder: Path) -> None:
        """Settle on a folder. If the label keeps several entries, record that this one was used, and by whom."""
        self._found = folder
        if self._keep > 1:
            with suppress(OSError):  # The store is read-only, or the entry is marked already.
                os.utime(folder)
                if not self._cache.is_trial:
                    (folder / _OWN).touch(exist_ok=False)

    def _evict(self, target: Path, scratch: Path) -> None:
        """Move the label's least recently used entries into `scratch`, to make room for `target`."""
        last_used = {}
        for folder in set(target.parent.glob(_KEY)) - {target}:
            with suppress(FileNotFoundError):  # Another process has evicted it.
                if not (self._cache.is_trial and (folder / _OWN).exists()):
                    last_used[folder] = folder.stat().st_mtime_ns
        for folder in sorted(last_used, key=last_used.__getitem__, reverse=True)[self._keep - 1 :]:
            if last_used[folder] < self._cache.opened:  # A later one is in use, perhaps with newer data.
                with suppress(OSError):  # It has gone, or Windows has a file open and the next write tries again.
                    rename(folder, scratch / folder.name, wait=False)


def spare_folders(*owner: object) -> Iterator[Path]:
    """Yield the folders that stand in for a store that cannot be written, the preferred one first."""
    import platformdirs

    name = fingerprint(*owner)
    yield platformdirs.user_cache_path("wiki-attention") / "stores" / name
    yield _private_folder() / name


def _checksums(folder: Path) -> dict[str, str] | None:
    """Read the checksums of an entry's files, or give None if their list is absent or damaged."""
    try:
        return {name: str(expected) for name, expected in json.loads((folder / _CHECKSUMS).read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return None


def _is_whole(folder: Path, *, thorough: bool = False) -> bool:
    sums = _checksums(folder)
    try:
        return sums is not None and all(is_intact(folder / name, sums[name], thorough=thorough) for name in sums)
    except (OSError, ValueError):
        return False


def _remove_files(root: Path, files: list[Path]) -> None:
    """Remove files in order, and the folders below `root` that this leaves empty. A refusal keeps the rest."""
    with suppress(OSError):  # Windows has a file open. The next sweep tries again.
        for file in files:
            file.unlink()
            with suppress(OSError):  # The folder holds other files.
                for folder in file.relative_to(root).parents[:-1]:
                    (root / folder).rmdir()


@cache
def _private_folder() -> Path:
    """Give a folder that lasts as long as this process, for a user who can write nowhere else."""
    folder = Path(tempfile.gettempdir(), f"wiki-attention-{os.urandom(8).hex()}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
