"""The files in a snapshot's folder. Each is checked against its checksum before it is used."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import DamagedFileError, Failures, StoreChangedError
from wiki_attention.base.wikis import language_of
from wiki_attention.formats.namespaces import Namespace, Namespaces
from wiki_attention.store import format_1
from wiki_attention.store.arrow_files import map_arrow
from wiki_attention.store.checksums import checksum, is_intact
from wiki_attention.store.version import FORMAT_VERSION, check_version

_INFO_FILE, _CHECKSUMS_FILE = "snapshot.json", "checksums.json"
_FORMAT_KEY = "wiki_attention_format"


@dataclass(frozen=True)
class SnapshotInfo:
    """What a snapshot was made from, and what was counted in it."""

    wiki: str
    date: str
    inputs: list[dict[str, Any]]  # Each dump's path, size and time of change.
    configured_main_page: str | None
    main_page: str  # With its namespace prefix, if it has one.
    main_page_id: int  # 0 if the dump lacks it.
    namespaces: dict[str, Any]
    counts: dict[str, int]


class SnapshotFiles:
    """A snapshot's description and its files. `Snapshot` adds what the tables mean."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = folder.name
        with self._reading(_INFO_FILE):
            fields = json.loads((folder / _INFO_FILE).read_bytes())
            version = fields.pop(_FORMAT_KEY)
            check_version(folder, version)
            self.is_outdated: bool = version == format_1.VERSION  # `run` builds it again if its dumps can be had.
            self.info = SnapshotInfo(**(format_1.snapshot_fields(fields) if self.is_outdated else fields))
            self.namespaces = _stored_namespaces(self.info)
        self.has_checksums = not self.is_outdated or (folder / _CHECKSUMS_FILE).exists()
        with self._reading(_CHECKSUMS_FILE):
            self._checksums = dict(json.loads((folder / _CHECKSUMS_FILE).read_bytes())) if self.has_checksums else {}
        self._check(_INFO_FILE)

    @property
    def shortcomings(self) -> list[str]:
        """What this snapshot lacks, each with what follows from that."""
        names = " ".join(recorded["path"] for recorded in self.info.inputs)
        is_english = self.namespaces.language in ("en", "simple")
        lacks = {
            format_1.SNAPSHOT_SHORTCOMING: self.is_outdated,
            "the table `redirect`, so views that name only a redirect are unresolved": "-redirect." not in names,
            "the table `page_props`, so disambiguation pages count as articles": "-page_props." not in names,
            "the table `langlinks`, so the built-in themes cannot reach it": not (
                is_english or self.is_outdated or "-langlinks." in names
            ),
            "`siteinfo-namespaces.json.gz`, so only English prefixes are known": not (
                is_english or "-siteinfo" in names
            ),
        }
        return [what for what, is_lacking in lacks.items() if is_lacking]

    def is_made_from(self, described: dict[str, Any]) -> bool:
        """Tell whether a dump with this path, size and time of change is among the inputs."""
        return any(described.items() <= recorded.items() for recorded in self.info.inputs)

    def verify(self, *, thorough: bool = True) -> None:
        """Raise an error that names every file that is missing or differs from its checksum.

        Unless `thorough`, a large file that was found whole and not written since is not read again.
        """
        failures = Failures()
        for name in self._checksums or [f"{table}.arrow" for table in format_1.SNAPSHOT_TABLES]:
            with failures.collect(DamagedFileError):
                self._check(name, thorough=thorough)
                if not self.has_checksums:
                    with self._reading(name):
                        map_arrow(self.folder / name).validate(full=True)
        if failures.errors:
            raise DamagedFileError(self.folder, "\n".join(["this snapshot is damaged:", *map(str, failures.errors)]))

    def _check(self, name: str, *, thorough: bool = False) -> None:
        with self._reading(name):
            if self.has_checksums and not is_intact(self.folder / name, self._checksums[name], thorough=thorough):
                raise ValueError("it differs from its checksum")

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        """Turn what a damaged or missing file raises into a clear error. Other refusals keep the system's reason."""
        try:
            yield
        except (FileNotFoundError, StoreChangedError):
            if not self.folder.is_dir():
                raise StoreChangedError(self.folder) from None
            cause = "it is missing"
        except (DamagedFileError, ValueError, KeyError, TypeError, AttributeError):
            cause = "it is cut or damaged"
        else:
            return
        raise DamagedFileError(
            self.folder / name,
            f"{cause}. Restore it from a backup, or let `wiki-attention snapshot` build the snapshot again.",
        )

    def _table(self, table: str) -> pa.Table:
        """Give one table in its current shape."""
        return format_1.snapshot_table(table, self._map) if self.is_outdated else self._map(table)

    def _map(self, table: str) -> pa.Table:
        name = f"{table}.arrow"
        self._check(name)
        with self._reading(name):
            return map_arrow(self.folder / name)

    def _array(self, name: str) -> Array:
        """Map a table of one numeric column."""
        return numbers(self._table(name).column(0))


def _stored_namespaces(info: SnapshotInfo) -> Namespaces:
    stored = info.namespaces
    entries = [Namespace(number, name, tuple(aliases), holds) for number, name, aliases, holds in stored["entries"]]
    return Namespaces(tuple(entries), stored["capitalised"], language_of(info.wiki))


def finish_snapshot(folder: Path, info: SnapshotInfo) -> None:
    """Describe a snapshot whose tables are written, and record the checksums of all its files."""
    write_json(folder / _INFO_FILE, {_FORMAT_KEY: FORMAT_VERSION, **asdict(info)})
    record_checksums(folder)


def record_checksums(folder: Path) -> None:
    """Record the checksums of a snapshot's files as they are now."""
    files = [*sorted(folder.glob("*.arrow")), folder / _INFO_FILE]
    write_json(folder / _CHECKSUMS_FILE, {path.name: checksum(path) for path in files})
