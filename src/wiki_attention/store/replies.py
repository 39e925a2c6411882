"""The replies of the web APIs, in one SQLite file that all wikis and all commands of a store share.

Each call opens the file for one transaction, so any thread may make it, and the file is not held open in between.
"""

import os
import sqlite3
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.retry import retry
from wiki_attention.store.derived import spare_folders
from wiki_attention.store.kinds import version_key

Result = TypeVar("Result")

EXPIRY_DAYS = 90  # Wikimedia sometimes restates counts or fills a gap.

_FILE = Path("api", "replies.sqlite")
_LOCK_SECONDS, _ATTEMPTS = 60, 6
_SCHEMA = """
PRAGMA synchronous = OFF;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, fetched INTEGER, crc INTEGER, content BLOB);
CREATE INDEX IF NOT EXISTS by_age ON replies (fetched);
COMMIT;
"""
# These come from the disk or from another process. Any other error means that the file is damaged.
_SYSTEM_ERRORS = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_PERM")
_ERRORS = (sqlite3.DatabaseError, UnicodeDecodeError)


class ReplyStore:
    """Bytes under keys, which are any JSON values. A reply that has expired or fails its checksum is absent.

    A read-only store's file is still read, and new replies go to the user's cache folder.
    """

    def __init__(self, store: Path) -> None:
        self._store, self._version = store, version_key("replies")
        self._oldest = int(time.time()) - EXPIRY_DAYS * 86400
        self._is_purged = False

    def get(self, key: object) -> bytes | None:
        name = fingerprint(self._version, key)
        row = self._transact(lambda database: self._find(database, name))
        return row[1] if row else None

    def put(self, key: object, content: bytes) -> None:
        self.update(key, lambda _: content)

    def update(self, key: object, change: Callable[[bytes | None], bytes]) -> None:
        """Replace a reply by what `change` makes of it, in one transaction. It expires when the old one would have."""
        name = fingerprint(self._version, key)

        def write(database: sqlite3.Connection) -> None:
            # Replies can be fetched again and carry checksums, so no write waits for the disk.
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            if not self._is_purged:
                database.execute("DELETE FROM replies WHERE fetched < ?", [self._oldest])
            fetched, old = self._find(database, name) or (int(time.time()), None)
            new = change(old)
            database.execute("REPLACE INTO replies VALUES (?, ?, ?, ?)", [name, fetched, _crc(name, new), new])
            database.execute("COMMIT")

        self._transact(write)
        self._is_purged = True

    def discard_if_damaged(self) -> list[Path]:
        """Read every reply, remove each file that is damaged, and list those."""
        files = (folder / _FILE for folder in (self._store, *spare_folders(self._store)))
        damaged = [file for file in files if os.access(file, os.R_OK) and not _is_sound(file)]
        for file in damaged:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise DamagedFileError(file, f"it is damaged and cannot be removed ({error.strerror})") from None
        return damaged

    @cached_property
    def _files(self) -> list[Path]:
        """The first file that can be written, and then those that were passed over and can only be read."""
        read_only: list[Path] = []
        for folder in (self._store, *spare_folders(self._store)):
            file = folder / _FILE
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=file.parent).close()  # SQLite writes its journal there.
                if not file.exists() or os.access(file, os.R_OK | os.W_OK):
                    return [file, *read_only]
            read_only += [file] * os.access(file, os.R_OK)
        raise WikiAttentionError(f"{self._store / _FILE}: cannot be written, and neither can a temporary folder")

    def _find(self, database: sqlite3.Connection, name: str) -> tuple[int, bytes] | None:
        """Give a reply and the time when it was fetched, from that database or else from a read-only one."""
        row = self._select(database, name)
        for file in self._files[1:]:
            with suppress(*_ERRORS), _connect(file) as other:
                row = row or self._select(other, name)
        return row

    def _select(self, database: sqlite3.Connection, name: str) -> tuple[int, bytes] | None:
        query = "SELECT fetched, crc, content FROM replies WHERE key = ? AND fetched >= ?"
        rows = database.execute(query, [name, self._oldest]).fetchall()
        return next(((fetched, content) for fetched, crc, content in rows if crc == _crc(name, content)), None)

    def _transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do some work on the writable file. If the file proves damaged, it is made anew and the work is repeated."""
        file = self._files[0]

        def attempt() -> Result:
            try:
                with _connect(file) as database:
                    if not database.execute("PRAGMA schema_version").fetchone()[0]:
                        database.executescript(_SCHEMA)
                    return work(database)
            except _ERRORS as error:
                if not _is_damage(error):
                    raise WikiAttentionError(f"{file}: {error}") from None
                with suppress(OSError):  # Windows refuses while another command has it open.
                    file.unlink()
                raise DamagedFileError(file, f"it is damaged ({error}). Delete it, and it is made anew.") from None

        return retry(attempt, DamagedFileError, wait=0.01, stop=lambda _, failures, __: failures >= _ATTEMPTS)


def _connect(file: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(file, timeout=_LOCK_SECONDS, isolation_level=None))


def _crc(name: str, content: object) -> int:
    """Checksum a reply together with its key, since a damaged index can lead to another key's row."""
    return zlib.crc32(content, zlib.crc32(name.encode())) if isinstance(content, bytes) else -1


def _is_damage(error: Exception) -> bool:
    return not getattr(error, "sqlite_errorname", "").startswith(_SYSTEM_ERRORS)


def _is_sound(file: Path) -> bool:
    try:
        with _connect(file) as database:
            if not database.execute("PRAGMA schema_version").fetchone()[0]:
                return True  # Another command has only just made it.
            rows = database.execute("SELECT key, crc, content FROM replies")
            has_checksums = all(crc == _crc(str(name), content) for name, crc, content in rows)
            return has_checksums and database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except _ERRORS as error:
        if not _is_damage(error):
            raise WikiAttentionError(f"{file}: {error}") from None
        return False
