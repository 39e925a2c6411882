"""Write a month's pageview_complete files: the wiki's own run between those of other wikis."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np

from bench.corpus.kernel import Ints
from bench.corpus.report import DAILY_FILE, MONTHLY_FILE, MONTHLY_RUN, Size
from bench.corpus.streams import Blocks, Bzip2Stream, bzip2_blocks, in_order
from bench.corpus.view_lines import lines
from bench.corpus.view_plan import plan_month
from bench.corpus.view_rows import Month, Rows, make_month, sample_rows
from bench.corpus.wiki import ARTICLE, Wiki
from wiki_attention.demo.writers.server import PROJECT, ServerFolder

# Each other wiki, with its share of the bytes that are not English Wikipedia's.
_BEFORE = {"ar.wikipedia": 0.05, "commons.wikimedia": 0.13, "de.wikipedia": 0.08, "en.wikibooks": 0.02}
_AFTER = {
    "en.wikiquote": 0.02,
    "es.wikipedia": 0.18,
    "ja.wikipedia": 0.2,
    "ru.wikipedia": 0.2,
    "zh.wikipedia": 0.12,
}
_NEIGHBOUR_ORDINALS = 400_000
# Other wikis are read less, so their lines are shorter.
_NEIGHBOUR_TRAFFIC = 0.03
# English Wikipedia's share of a daily file's bytes has not been published; this is what the model gives.
_DAILY_SHARE = 0.27


class Chunk(NamedTuple):
    blocks: list[Blocks]
    size: Size


class MonthWritten(NamedTuple):
    views: Ints
    """The wiki's views on each day."""
    run: Size
    monthly: Size
    daily: list[Size]


class ViewWriter:
    def __init__(self, server: ServerFolder, wiki: Wiki, scale: float, *, neighbours: bool) -> None:
        self._server, self._wiki, self._scale, self._neighbours = server, wiki, scale, neighbours
        self._samples: dict[tuple[str, bool, bool], Chunk] = {}

    def write(self, start: date, *, idless: bool, daily: bool) -> MonthWritten:
        month = make_month(self._wiki, start, idless=idless)
        paths = {None: self._server.monthly_views(start)}
        if daily:
            paths |= {day: self._server.daily_views(start + timedelta(day)) for day in range(len(month.day_shares))}
        with ExitStack() as stack:
            files = {day: _File(stack.enter_context(closing(Bzip2Stream(path)))) for day, path in paths.items()}
            self._add_neighbours(files, _BEFORE, month)
            views, run = self._add_wiki(files, month)
            self._add_neighbours(files, _AFTER, month)
        monthly, *days = (file.size for file in files.values())
        return MonthWritten(views, run, monthly, days)

    def _add_wiki(self, files: dict[int | None, "_File"], month: Month) -> tuple[Ints, Size]:
        def make(sample: Callable[[], Rows]) -> tuple[Ints, dict[int | None, Chunk]]:
            rows = sample()
            return rows.counts.sum(axis=0, dtype=np.int64), {day: _chunk(PROJECT, rows, day) for day in files}

        views, run = np.zeros(len(month.day_shares), np.int64), Size()
        for chunk_views, chunks in in_order(partial(make, s) for s in plan_month(self._wiki, month, self._scale)):
            views += chunk_views
            run += chunks[None].size
            for day, chunk in chunks.items():
                files[day].append(chunk)
        return views, run

    def _add_neighbours(self, files: dict[int | None, "_File"], shares: dict[str, float], month: Month) -> None:
        """Each wiki is one sample, compressed once and repeated. Decoders do full work on every copy.

        So projects are in order throughout, but titles only within a copy.
        """
        projects = list(shares) if self._neighbours else [project for project in shares if project.startswith("en.")]
        for day, file in files.items():
            real_bytes = MONTHLY_FILE.compressed - MONTHLY_RUN.compressed
            if day is not None:
                real_bytes = DAILY_FILE.compressed * (1 - _DAILY_SHARE)
            owed = 0.0
            for project in projects:
                sample = self._sample(project, month, daily=day is not None)
                owed += real_bytes * self._scale * shares[project] * self._neighbours
                for _ in range(max(1, round(owed / sample.size.compressed))):
                    file.append(sample)
                    owed -= sample.size.compressed

    def _sample(self, project: str, month: Month, *, daily: bool) -> Chunk:
        key = (project, month.idless, daily)
        if key not in self._samples:
            wiki = self._wiki._replace(key=self._wiki.key ^ int.from_bytes(project.encode()[:7]))
            quiet = make_month(wiki, date(2024, 1, 1), idless=month.idless)._replace(traffic=_NEIGHBOUR_TRAFFIC)
            ordinals = range(min(wiki.main_ordinals // 2, _NEIGHBOUR_ORDINALS * (3 if daily else 1)))
            self._samples[key] = _chunk(project, sample_rows(wiki, quiet, ARTICLE, "", ordinals), 0 if daily else None)
        return self._samples[key]


class _File:
    def __init__(self, stream: Bzip2Stream) -> None:
        self._stream = stream
        self.size = Size()

    def append(self, chunk: Chunk) -> None:
        for blocks in chunk.blocks:
            self._stream.append(blocks)
        self.size += chunk.size


def _chunk(project: str, rows: Rows, day: int | None) -> Chunk:
    text = lines(project, rows, day)
    blocks = bzip2_blocks(text)
    count = len(rows.counts) if day is None else int(np.count_nonzero(rows.counts[:, day]))
    return Chunk(blocks, Size(count, len(text), sum(run.bits for run in blocks) // 8))
