"""A folder laid out like the dump server, and a config that reads it."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import yaml

from wiki_attention.base.atomic import atomic_path
from wiki_attention.demo.writers.sql import TABLES
from wiki_attention.store.synthetic import mark_synthetic

PROJECT = "en.wikipedia"
WIKI = "enwiki"
NAMESPACES = {
    -2: "Media", -1: "Special", 0: "", 1: "Talk", 2: "User", 3: "User talk", 4: "Wikipedia",
    5: "Wikipedia talk", 6: "File", 7: "File talk", 8: "MediaWiki", 9: "MediaWiki talk", 10: "Template",
    11: "Template talk", 12: "Help", 13: "Help talk", 14: "Category", 15: "Category talk", 100: "Portal",
    101: "Portal talk", 118: "Draft", 119: "Draft talk", 828: "Module", 829: "Module talk",
}  # fmt: skip


@dataclass(frozen=True)
class ServerFolder:
    """A synthetic source inside `folder`, with its config beside it. Asking for a file's path creates its folder."""

    folder: Path
    dump_date: date
    name: str = "source"

    def monthly_views(self, month: date) -> Path:
        return self._path(f"other/pageview_complete/monthly/{month:%Y/%Y-%m/pageviews-%Y%m}-user.bz2")

    def daily_views(self, day: date) -> Path:
        return self._path(f"other/pageview_complete/{day:%Y/%Y-%m/pageviews-%Y%m%d}-user.bz2")

    def table(self, name: str) -> Path:
        return self._dump_file(f"{name}.sql.gz")

    def finish_dump(self) -> None:
        """Add the namespaces, dumpstatus.json and the mark of made-up data, once the tables are written."""
        mark_synthetic(self.folder / self.name)
        siteinfo = self._dump_file("siteinfo-namespaces.json.gz")
        siteinfo.write_bytes(gzip.compress(json.dumps(_siteinfo()).encode(), mtime=0))
        written = (table for table in TABLES if self.table(table).exists())
        jobs = {f"{table.replace('_', '')}table": self._job(self.table(table)) for table in written}
        status = {"jobs": {**jobs, "namespaces": self._job(siteinfo)}, "version": "0.8"}
        siteinfo.with_name("dumpstatus.json").write_bytes(json.dumps(status).encode())

    def write_config(self, start: date, end: date, **settings: str) -> Path:
        """Write a config that reads this source, and return its path."""
        config = {
            "project": PROJECT,
            "source": self.name,
            "synthetic": True,
            **settings,
            "pageviews": {"agent": "user", "start_date": str(start), "end_date": str(end)},
            "snapshot": {"wiki": WIKI, "dump_date": f"{self.dump_date:%Y%m%d}"},
            "paths": {name: name for name in ("raw", "intermediate", "processed")} | {"wikidumps": "raw/wikidumps"},
        }
        path = self.folder / "config.yaml"
        with atomic_path(path) as draft:
            draft.write_bytes(yaml.safe_dump(config, sort_keys=False).encode())
        return path

    def _dump_file(self, name: str) -> Path:
        return self._path(f"{WIKI}/{self.dump_date:%Y%m%d}/{WIKI}-{self.dump_date:%Y%m%d}-{name}")

    def _path(self, relative: str) -> Path:
        path = self.folder / self.name / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _job(self, path: Path) -> dict[str, object]:
        url = f"/{path.relative_to(self.folder / self.name).as_posix()}"
        file = {"size": path.stat().st_size, "url": url, **{a: _digest(path, a) for a in ("md5", "sha1")}}
        return {"status": "done", "updated": f"{self.dump_date} 12:00:00", "files": {path.name: file}}


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def _siteinfo() -> dict[str, object]:
    namespaces = {
        str(number): {"id": number, "case": "first-letter", "*": name}
        | ({"canonical": name.replace("Wikipedia", "Project")} if number else {"content": ""})
        for number, name in NAMESPACES.items()
    }
    aliases = [{"id": 4, "*": "WP"}, {"id": 6, "*": "Image"}]
    return {"batchcomplete": "", "query": {"namespaces": namespaces, "namespacealiases": aliases}}
