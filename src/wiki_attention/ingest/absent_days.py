"""The days that the source was seen to lack, which tells them from days that failed."""

import json
from datetime import date
from pathlib import Path

from wiki_attention.base.atomic import write_json
from wiki_attention.store.views import ViewStore


def known_absent(store: ViewStore, agent: str) -> set[date]:
    path = _path(store, agent)
    return set(map(date.fromisoformat, json.loads(path.read_bytes()))) if path.is_file() else set()


def remember_absent(store: ViewStore, agent: str, days: list[date], first: date, last: date) -> None:
    """Replace what is known of the range from `first` to `last`."""
    before = known_absent(store, agent)
    now = {day for day in before if not first <= day <= last} | set(days)
    now -= {day for file in store.agent_files(agent) for day in file.days} if now else set()
    if not now:
        _path(store, agent).unlink(missing_ok=True)
    elif now != before:
        write_json(_path(store, agent), sorted(now))


def _path(store: ViewStore, agent: str) -> Path:
    return store.folder / f"{store.agent_folder(agent).name}.absent.json"
