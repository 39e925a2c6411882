"""A store without a snapshot. It has no fold, and a normalised title is all that tells its pages apart."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.errors import Failures, UsageError
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.wording import some_of
from wiki_attention.counts.page_counts import PageCounts, Reduce, TitleDays
from wiki_attention.counts.selection import NO_PAGE, Selection
from wiki_attention.counts.wiki import Leaders, Term, wiki_split
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.formats.pasted import parse_page
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_titles
from wiki_attention.statistics import bots
from wiki_attention.store.view_file import RowGroups, ViewFile, busy_desktop, day_column
from wiki_attention.workspace import Workspace


def select_titles(workspace: Workspace, texts: Sequence[str]) -> Selection:
    """Take each title for a page of its own."""
    pasted = [parse_page(text, workspace.config.project) for text in texts]
    for text, page in zip(texts, pasted, strict=True):
        if (page.page_id or page.item) and not page.other_wiki:
            raise UsageError(f"{text} names a page by its id, which needs a snapshot; give its title")
    faults = ["other_wiki" if page.other_wiki else None for page in pasted]
    titles = namespaces_of(workspace.config.project).capitalise(pa.array([page.title for page in pasted], pa.string()))
    pages = pc.if_else(np.array(faults, np.bool_), None, titles)
    encoded, unknown = pages.dictionary_encode(), np.zeros(len(titles), np.int64)
    counts, page_numbers = TitleCounts(workspace, encoded.dictionary), numbers(encoded.indices.fill_null(NO_PAGE))
    return Selection(titles.to_pylist(), faults, pages.to_pylist(), unknown, unknown, page_numbers, counts)


def leading_titles(workspace: Workspace, terms: Sequence[Term], count: int) -> Leaders:
    """Rank all titles in one query. The main page, `-` and prefixed titles take no part."""
    from wiki_attention.stored.database import collect, database, memory_for_result

    names, namespaces = [f"term{at}" for at in range(len(terms))], namespaces_of(workspace.config.project)
    schema, failures = pa.schema({"title": pa.string(), **dict.fromkeys(names, pa.int64())}), Failures()
    unranked = namespaces.capitalise(clean_titles([UNKNOWN_TITLE, "", workspace.config.main_page or "Main_Page"]))

    def batches(file: ViewFile) -> Iterator[pa.RecordBatch]:
        def read(groups: RowGroups, group: int) -> pa.RecordBatch:
            titles = namespaces.capitalise(groups.read(group, ["title"]).column(0))
            sums = np.zeros((len(terms), len(titles)), np.int64)
            for total, (days, _) in zip(sums, terms, strict=True):
                for column in groups.read(group, [day_column(day) for day in days if day in file.daily_totals]).columns:
                    total += numbers(column)
            dropped = namespaces.prefixed(titles) | pc.is_in(titles, unranked).to_numpy(zero_copy_only=False)
            return pa.record_batch([titles, *sums], schema).filter(sums.any(axis=0) & ~dropped)

        with failures.collect():  # DuckDB would wrap the error in one of its own.
            yield from file.map_row_groups(read, workspace.resources.workers)

    files = workspace.views.files_for(day for days, _ in terms for day in days)
    sums = ", ".join(f"sum({name})::BIGINT AS {name}" for name in names)
    score = " + ".join(f"{factor:d} * {name}" for name, (_, factor) in zip(names, terms, strict=True))
    room = memory_for_result(workspace.resources, memory_for_ranking(0).bytes)
    with database(workspace, room) as connection:
        rows = itertools.chain.from_iterable(map(batches, files))
        connection.register("stored", pa.RecordBatchReader.from_batches(schema, rows))
        query = connection.sql(
            f"FROM (SELECT title, {sums} FROM stored GROUP BY title) WHERE {score} > 0 "
            f"ORDER BY {score} DESC, title LIMIT {min(count, 2**62):d}"
        )
        table = collect(connection, query, room)
    failures.raise_any()
    titles = single_array(table["title"])
    return Leaders(titles, [numbers(table[name]) for name in names], TitleCounts(workspace, titles))


class TitleCounts(PageCounts):
    """Distinct canonical titles. Each reading scans all stored titles, so bots are judged by devices alone."""

    bot_method = bots.DEVICE_METHOD

    def __init__(self, workspace: Workspace, titles: pa.Array) -> None:
        self._workspace, self.titles, self.page_ids = workspace, titles, np.zeros(len(titles), np.int64)
        self._found: dict[tuple[ViewFile, int], tuple[Array, Array]] = {}

    def take(self, numbers: Array) -> "TitleCounts":
        return TitleCounts(self._workspace, self.titles.take(numbers))

    def read(self, days: Sequence[date], reduce: Reduce) -> Iterator[tuple[list[date], Array]]:
        is_seen = np.zeros(len(self), np.bool_)
        for run, (views, *_), _ in self._runs(days):
            is_seen |= views.any(axis=0)
            yield run, reduce(run, views)
        if unseen := list(filter(None, self.titles.filter(~is_seen).to_pylist())):
            self._workspace.reporter.warn(f"no views, and no snapshot to tell if the page exists: {some_of(unseen)}")

    def creation_days(self, days: Sequence[date]) -> Array:
        return np.full(len(self), date.min, "datetime64[D]")

    def facts(self) -> NoReturn:
        raise UsageError("only a snapshot describes pages; `wiki-attention snapshot` makes one")

    def devices(self, days: Sequence[date]) -> Array:
        return sum((devices for *_, devices in self._runs(days)), np.zeros((2, len(self)), np.int64))

    def by_title(self, days: Sequence[date], share: float = 1) -> TitleDays:
        return TitleDays(np.arange(len(self)), self.titles.to_pylist(), self.page_ids, self.views(days))

    def suspects(self, days: Sequence[date]) -> bots.Suspects:
        found = []
        for run, (_, busy, desktop), _ in self._runs(days):
            split = bots.TitleViews(np.arange(len(self)), self.titles, busy, desktop)
            found.append(bots.judge(np.array(run, "datetime64[D]"), split, wiki_split(self._workspace.views, run)))
        *columns, titles = zip(*found, strict=True)
        return bots.Suspects._make([*map(np.concatenate, columns), pa.concat_arrays(titles)])

    def _runs(self, days: Sequence[date]) -> Iterator[tuple[list[date], Array, Array]]:
        """Yield the days that share their files, with three arrays by day and title, and what `devices` gives.

        The three are all views, those of busy rows, and those rows' desktop views.
        """
        for files, group in itertools.groupby(days, lambda day: self._workspace.views.files_for([day])):
            run = list(group)
            by_day, devices = np.zeros((len(self), 3, len(run)), np.int64), np.zeros((len(self), 2), np.int64)
            for file in files:
                for slots, table in self._rows(file, [*map(day_column, run), "desktop", "desktop_by_day"]):
                    own = np.zeros((len(slots), 3, len(run)), np.int64)
                    own[:, 0] = np.column_stack(list(map(numbers, table.columns[: len(run)])))
                    busy, desktop = busy_desktop(file.days, run, single_array(table["desktop_by_day"]))
                    own[busy, 1], own[busy, 2] = own[busy, 0], desktop
                    sums = own.sum(axis=2)
                    whole = np.column_stack([sums[:, 0], numbers(table["desktop"])])
                    np.add.at(devices, slots, whole if file.is_covered_by(run) else sums[:, 1:])
                    np.add.at(by_day, slots, own)
            yield run, by_day.transpose(1, 2, 0), devices.T

    def _rows(self, file: ViewFile, columns: list[str]) -> Iterator[tuple[Array, pa.Table]]:
        """Yield some columns of the titles' rows, with each row's place among the titles."""
        namespaces = namespaces_of(self._workspace.config.project)

        def read(groups: RowGroups, group: int) -> tuple[Array, pa.Table] | None:
            if (file, group) not in self._found:
                slots = pc.index_in(namespaces.capitalise(groups.read(group, ["title"]).column(0)), self.titles)
                self._found[file, group] = numbers(pc.indices_nonzero(slots.is_valid())), numbers(slots.drop_null())
            rows, slots = self._found[file, group]
            return (slots, groups.read(group, columns).take(rows)) if len(rows) else None

        return filter(None, file.map_row_groups(read, self._workspace.resources.workers))
