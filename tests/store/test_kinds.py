"""Each kind of stored result is pinned on a small wiki, so that none changes without a new version.

`kinds.json` holds each kind's version key and a digest of its content. The digest is of values and not of bytes, so
it does not depend on the platform or on how a library compresses: floats are rounded, and the scores of the fitted
model are compared by their size, within a tolerance.
"""

import csv
import hashlib
import json
import math
import os
import re
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.kit.api_fixtures import daily
from tests.kit.breakdowns import clickstream, countries
from tests.kit.source import Wiki, row
from wiki_attention import Project
from wiki_attention.dashboard.search import TitleSearch
from wiki_attention.store.kinds import KINDS, version_key

PINS = Path(__file__).with_name("kinds.json")
REPIN = "REPIN=1 python -m pytest tests/store/test_kinds.py"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
SCORES = re.compile(r"category_scores\.arrow:.*|(predictions|held_out)\.arrow:(runner_up|lead|description|title)")
SCORE_TOLERANCE = 0.02
SUBJECTS = {"Nature": ("Animals", "river mammal"), "Culture": ("Films", "drama film"), "Sport": ("Games", "ball game")}


def write_source(source):
    """Write three months of a wiki with redirects, rows without ids, a story, a bot and a new article."""
    wiki, examples, requests = Wiki(), ["title,theme"], []
    for theme, (seed, description) in SUBJECTS.items():
        wiki.category(f"Small_{seed}", seed)
        for number in range(14):
            title = f"{description.capitalize().replace(' ', '_')}_{number}"
            requests.append((title, wiki.page(title, f"Small_{seed}" if number % 2 else seed, description=description)))
            examples += [f"{title},{theme}"] * (number < 12)
    wiki.category("Tracking", "Films", hiddencat="")
    requests += [
        ("Main_Page", wiki.page("Main_Page")),
        ("Émile_(film)", wiki.page("Émile_(film)", "Films", "Small_Films", "Games", description="drama film")),
        ("Bare", wiki.page("Bare", "Tracking")),
        ("Mercury", wiki.page("Mercury", disambiguation="")),
        ("Otter", wiki.redirect("Otter", "River_mammal_0")),
        ("Talk:Bare", wiki.page("Bare", namespace=1)),
        *((title, None) for title in ("otter", "Ball_game_3", "Special:Search", "No_such_page", "Breaking_news")),
        ("Breaking_news", 9000),
    ]

    def views(number, title, access, month, day):
        if title == "Breaking_news" and (month, day) < (3, 10):
            return 0
        usual = 20 + 37 * number + (number * 7 + day * 13 + month) % 11 + 9 * (access == "desktop")
        if month == 3 and day >= 10 and title in ("Drama_film_1", "Drama_film_3", "Breaking_news"):
            return usual + 90_000 // (day - 9) ** 2
        return usual + 200_000 * ((title, access, month) == ("Ball_game_2", "desktop", 3) and 20 <= day <= 22)

    for month, length in ((1, 31), (2, 29), (3, 31)):
        lines = []
        for number, (title, page_id) in enumerate(sorted(requests, key=lambda request: request[0].encode())):
            for access in ("desktop", "mobile-web"):
                counts = {day: views(number, title, access, month, day) for day in range(1, length + 1)}
                if counts := {day: count for day, count in counts.items() if count}:
                    lines.append(row(title, page_id, counts, access))
        source.views(f"2024-{month:02}", lines)
    source.dumps(wiki, date="20240201")
    (source.home / "examples.csv").write_text("\n".join(examples), encoding="utf-8")
    seeds = {theme: [seed] for theme, (seed, _) in SUBJECTS.items()}
    source.themes(seeds, examples="examples.csv", method="walk", exclude=["Ball_game_13"])


def plain(value):
    if isinstance(value, float):
        # Pi moves round numbers away from the points at which the last bit would decide the rounding.
        return f"{round(value * math.pi, 9) + 0.0:.6g}"
    if isinstance(value, bytes):
        is_compressed = value.startswith(ZSTD_MAGIC)
        return (pa.input_stream(pa.py_buffer(value), compression="zstd").read() if is_compressed else value).hex()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


class Content:
    """All that one kind holds."""

    def __init__(self):
        self._parts, self._scores = [], {}

    def add(self, name, value):
        self._parts.append(json.dumps([name, plain(value)], default=str))

    def add_file(self, name, path):
        if path.suffix == ".json":
            self.add(name, json.loads(path.read_bytes()))
        elif path.suffix == ".csv":
            self.add(name, list(csv.reader(path.read_text(encoding="utf-8").splitlines())))
        elif path.suffix in (".arrow", ".parquet"):
            content = pa.BufferReader(path.read_bytes())
            table = pq.read_table(content) if path.suffix == ".parquet" else pa.ipc.open_file(content).read_all()
            for field, column in zip(table.schema, table.columns, strict=True):
                values = column.to_pylist()
                if SCORES.fullmatch(place := f"{path.name}:{field.name}"):
                    self._scores[place], values = sum(map(abs, values)), len(values)
                self.add(name, [field.name, re.sub(r"\w+: ", "", str(field.type)), values])
        else:
            self.add(name, path.read_bytes())

    def pin(self, kind):
        assert self._parts, f"The wiki of this test makes no `{kind}`. Have `contents` ask for what does."
        digest = hashlib.sha256("\n".join(sorted(self._parts)).encode()).hexdigest()[:16]
        scores = [size for place, size in sorted(self._scores.items()) if "runner_up" not in place]
        return {"version": version_key(kind), "content": digest} | ({"scores": scores} if scores else {})


@pytest.fixture
def contents(source, api, enwiki, tmp_path):
    """Make every kind, and give its content."""
    write_source(source)
    project = source.project("2024-01-01", "2024-03-31")
    project.run(categories=True)
    project.views(["Otter", "Breaking_news"])
    TitleSearch(project.workspace())
    source.views(
        "2024-03-05", [row("River_mammal_0", 1, {1: 20, 24: 3}), row("River_mammal_0", None, {2: 9}, "mobile-web")]
    )
    countries(source, "2024-03-05", [("Namibia", "NA", "en.wikipedia", 1, "Otter", "", 95)])
    clickstream(source, "2024-03", [("other-search", "River_mammal_0", 500), ("Bare", "Émile_(film)", 12)])
    for options in ({"by": "hour"}, {"split": "country"}, {"split": "referrer"}):
        project.views("Otter", "2024-03-05", "2024-03-05", **options)
    Project(source.config, method="examples", reporter=source.messages).themes()
    found = {kind: Content() for kind in KINDS}
    for folder in project.workspace().cache.entry_folders():
        for path in folder.iterdir():
            if path.name not in ("checksums.json", "own", "input.json"):
                found[folder.parent.parent.name].add_file(f"{folder.parent.name}/{path.name}", path)
    for path in source.processed.rglob("*.*"):
        if path.name != "provenance.json":  # It is compared with the store at every export.
            found["exports"].add_file(path.relative_to(source.processed).as_posix(), path)

    enwiki.page("Beaver", "Mammals")
    enwiki.view("Beaver", daily("2024-01-01", "2024-03-31", 300))
    enwiki.move("Beaver", "Castor", "2024-02-01T10:00", redirect=False)
    online = api.project(tmp_path / "online")
    online.views(["Otter", "Castor"], date(2024, 1, 1), date(2024, 3, 31), online=True)
    online.top("2024-01", online=True)
    with closing(sqlite3.connect(next((tmp_path / "online").rglob("replies.sqlite")))) as database:
        for (content,) in database.execute("SELECT content FROM replies"):
            found["replies"].add("reply", re.sub(rb"^[0-9.]+ ", b"", content))  # Without the time of the visit.
    return found


def has_changed(old, new):
    scores = pytest.approx(old.get("scores", []), rel=SCORE_TOLERANCE)
    return new["content"] != old["content"] or new.get("scores", []) != scores


def test_no_kind_changes_without_a_new_version(contents):
    pinned = json.loads(PINS.read_bytes()) if PINS.exists() else {}
    found = {kind: content.pin(kind) for kind, content in contents.items()}
    same_version = [kind for kind in found if pinned.get(kind, {}).get("version") == found[kind]["version"]]
    changed = [kind for kind in same_version if has_changed(pinned[kind], found[kind])]
    assert not changed, (
        f"The content of {', '.join(changed)} has changed, and users would go on reading what they have stored. In "
        f"src/wiki_attention/store/kinds.py, raise the version of each, or of a kind that it is built from. Then run "
        f"`{REPIN}`. If only this test's wiki has changed, delete {PINS.name} in place of raising any version."
    )
    outdated = sorted({*found, *pinned} - {*same_version})
    if os.environ.get("REPIN"):
        lines = (f' "{kind}": {json.dumps(pin)}' for kind, pin in found.items())
        PINS.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    else:
        assert not outdated, f"The versions of {', '.join(outdated)} are not the pinned ones. Run `{REPIN}`."
