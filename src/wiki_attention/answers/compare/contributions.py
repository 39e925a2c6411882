"""The named pages behind an effect: how much each one moves it."""

import numpy as np
import pyarrow as pa

from wiki_attention.answers.compare.study import Study
from wiki_attention.answers.compare.subjects import Groups, changes
from wiki_attention.base.arrays import Array
from wiki_attention.counts.columns import finite
from wiki_attention.statistics.effects import column_changes

METHOD = "A page's contribution is the estimate with it over the estimate without it, less one."


def contributions(groups: Groups, study: Study, count: int | None) -> pa.Table:
    """Give a row for each page of each group, those that raise the effect most first. Ties go by title.

    With a `count`, only so many are kept at either end of each group.
    """
    views, created, members = groups.read_pages(study.periods)
    earlier, recent = (
        np.where(created <= np.datetime64(days[-1]), own.mean(axis=0), np.nan)
        for own, days in zip(views, study.windows.days, strict=False)
    )
    names, tables = ["contribution", "trend_contribution"][: 1 + study.windows.by_week], []
    for (group, listed), counted in zip(groups.chosen.groups.items(), members, strict=True):
        pages, logs = np.array(listed, np.int64), np.full((len(names), len(listed)), np.nan)
        if len(counted) > 1:
            logs[:, np.isin(pages, counted)] = _log_contributions(
                [own[:, counted] for own in views], study, groups.equal
            )
        logs *= -1 if group == study.control else 1
        titles = groups.chosen.selection.counts.titles.take(pages)
        order = np.lexsort((np.array(titles.to_pylist(), str), -np.nan_to_num(logs[0])))
        if count and 2 * count < len(order):
            order = np.append(order[:count], order[-count:])
        columns = {
            "title": titles.take(order),
            "group": pa.array([group] * len(order), pa.string()),
            **changes(earlier[pages[order]], recent[pages[order]]),
        }
        tables.append(pa.table(columns | dict(zip(names, map(finite, np.expm1(logs[:, order])), strict=True))))
    return pa.concat_tables(tables)


def _log_contributions(views: list[Array], study: Study, equal: bool) -> Array:
    """Give a group's log change less that without each page. `views` are by day and page, for each period."""
    boundary = study.boundary.toordinal() if study.windows.by_week else None

    def change(columns: list[Array]) -> Array:
        own = column_changes(columns[0], columns[1], study.ordinals, boundary)
        return own - column_changes(columns[2], columns[3], study.ordinals, boundary) if columns[2:] else own

    with np.errstate(invalid="ignore"):
        if equal:
            of_pages = change(views)
            return (of_pages - of_pages.mean(axis=1, keepdims=True)) / (of_pages.shape[1] - 1)
        sums = [own.sum(axis=1, keepdims=True) for own in views]
        return change(sums) - change([whole - own for whole, own in zip(sums, views, strict=True)])
