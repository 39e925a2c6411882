"""A small synthetic source in the true dump formats."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import numpy as np

from wiki_attention.demo.script import load_story
from wiki_attention.demo.tables import table_rows
from wiki_attention.demo.traffic import view_counts
from wiki_attention.demo.wiki import build_wiki
from wiki_attention.demo.writers.pageviews import write_month
from wiki_attention.demo.writers.server import WIKI, ServerFolder
from wiki_attention.demo.writers.sql import write_table

_START, _END, _DUMP_DATE = date(2019, 1, 1), date(2022, 12, 31), date(2023, 1, 1)


def write_demo_source(folder: Path) -> Path:
    """Write four years of a made-up wiki under `folder`, and return the path of its config."""
    server = ServerFolder(folder, _DUMP_DATE)
    story = load_story()
    wiki = build_wiki(story)
    for table, rows in table_rows(wiki).items():
        write_table(server.table(table), table, WIKI, _DUMP_DATE, rows)
    server.finish_dump()

    days = np.arange(np.datetime64(_START), np.datetime64(_END) + 1)
    months = days.astype("datetime64[M]")
    keys, counts = view_counts(wiki, story, days)

    def write(month: np.datetime64) -> None:
        write_month(server.monthly_views(month.astype(date)), keys, counts[:, months == month])

    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(write, np.unique(months)))
    return server.write_config(_START, _END)
