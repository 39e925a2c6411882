"""A small synthetic source in the true dump formats."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import numpy as np

from wiki_attention.base.atomic import UNFINISHED, atomic_path, real_path, remove
from wiki_attention.base.errors import UsageError
from wiki_attention.config import load_config
from wiki_attention.demo.script import load_story
from wiki_attention.demo.tables import table_rows
from wiki_attention.demo.traffic import view_counts
from wiki_attention.demo.wiki import build_wiki
from wiki_attention.demo.writers.pageviews import write_month
from wiki_attention.demo.writers.server import WIKI, ServerFolder
from wiki_attention.demo.writers.sql import write_table

_START, _END, _DUMP_DATE = date(2019, 1, 1), date(2022, 12, 31), date(2023, 1, 1)
# What the demo would write over, or what its config would hide.
_PROJECT_FILES = (
    "config.yaml",
    "config.yml",
    "config/config.yaml",
    "source",
    "raw",
    "intermediate",
    "processed",
    "data/intermediate",
)


def prepare_demo(folder: Path) -> Path:
    """Write the demo's config and source into `folder` unless they are there, and return the config's path."""
    folder = real_path(folder)
    config = folder / "config.yaml"
    taken = [name for name in _PROJECT_FILES if (folder / name).is_file() or any((folder / name).glob("*"))]
    if taken and not (config.is_file() and load_config(config).synthetic):
        raise UsageError(
            f"{folder} holds a real project or store ({', '.join(taken)}); give the demo a folder of its own. "
            "Nothing was changed."
        )
    return config if config.is_file() and (folder / "source").is_dir() else write_demo_source(folder)


def write_demo_source(folder: Path) -> Path:
    """Write four years of a made-up wiki under `folder`, and return the path of its config."""
    # The config comes first, so that a demo that was interrupted still knows the folder for its own.
    config = ServerFolder(folder, _DUMP_DATE).write_config(_START, _END)
    for draft in list(folder.glob(f".*{UNFINISHED}")):
        remove(draft)
    with atomic_path(folder / "source") as draft:
        _write_source(ServerFolder(folder, _DUMP_DATE, draft.name))
    return config


def _write_source(server: ServerFolder) -> None:
    story = load_story()
    wiki = build_wiki(story)
    for table, rows in table_rows(wiki, story).items():
        write_table(server.table(table), table, WIKI, _DUMP_DATE, rows)
    server.finish_dump()

    days = np.arange(np.datetime64(_START), np.datetime64(_END) + 1)
    months = days.astype("datetime64[M]")
    keys, counts = view_counts(wiki, story, days)

    def write(month: np.datetime64) -> None:
        write_month(server.monthly_views(month.astype(date)), keys, counts[:, months == month])

    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(write, np.unique(months)))
