"""Setting a store's daily totals, and a sample of its pages, against Wikimedia's web APIs."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import describe_days, describe_many_days
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.base.wikis import site_url
from wiki_attention.base.wording import counted, some_of
from wiki_attention.counts.selection import Selection
from wiki_attention.counts.wiki import Wiki
from wiki_attention.formats.pasted import BY_ID
from wiki_attention.online.editions import online_editions
from wiki_attention.sources.api_pageviews import FIRST_DAY
from wiki_attention.statistics.breaks import breaks_of
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.workspace import Workspace

_PAGES, _AMONG, _RANKED_DAYS = 10, 100_000, 30  # So many pages, of the most read in the last days.
_TOTAL_TOLERANCE = 0.01
_PAGE_TOLERANCE, _FEW_VIEWS = 0.05, 5  # A page's day is far off if it differs by more than both together.
_ODD_SHARE = 0.01  # Of a page's views. The days that are far off may differ by so many in all.
_WHY_TOTALS = "The dumps and the API are made by separate jobs, and Wikimedia may restate the API's counts alone."
_WHY_PAGES = (
    "The dumps count by page id, and the API by title. So a redirect that was made, deleted or pointed elsewhere, and "
    "the day on which a title went to another page, count differently."
)


class _Counts(NamedTuple):
    """The same daily views, as the store and as the API have them."""

    days: Array
    stored: Array
    asked: Array

    @property
    def gaps(self) -> Array:
        return np.abs(self.stored - self.asked)

    def beyond(self, share: float, views: int = 0) -> "_Counts":
        """Keep the days that differ by more than a share of the API's count, and some views."""
        return _Counts(*(values[self.gaps > share * self.asked + views] for values in self))

    def __str__(self) -> str:
        worst = self.gaps.argmax()
        return (
            f"on {counted(len(self.days), 'day')}, most on {self.days[worst]}, when the store has "
            f"{self.stored[worst]:,} views and the API {self.asked[worst]:,}"
        )


def check_online(workspace: Workspace) -> dict[str, Any]:
    """Count what agrees with the API. `problems` are the differences that are larger than is to be expected."""
    problems: list[str] = []
    try:
        return _compare(workspace, problems) | {"problems": problems}
    except UsageError:
        raise
    except WikiAttentionError as error:  # A damaged store or a failing API must not keep the other checks from running.
        return {"problems": [*problems, str(error)]}


def _compare(workspace: Workspace, problems: list[str]) -> dict[str, int]:
    stored, config, facts = StoredWiki(workspace), workspace.config, dict[str, int]()
    complete = stored.views.with_status(DayStatus.COMPLETE, stored.views.days)
    if not complete or complete[-1] < FIRST_DAY:
        raise UsageError(f"the API's counts begin on {FIRST_DAY}, and the store has no complete day since then")
    # Replies that were cached earlier could agree with the store where the API no longer does.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        uncached = replace(config, paths=replace(config.paths, intermediate=Path(folder)))
        for online in online_editions(Workspace(uncached, workspace.reporter), [], has_pages=False):
            online.expect(complete[-1])
            days = _comparable_days(stored, online, complete)
            facts |= _check_totals(stored, online, days, problems) | _check_pages(stored, online, days, problems)
    return facts


def _comparable_days(stored: Wiki, online: Wiki, complete: list[date]) -> list[date]:
    """Keep the days that the API has too, and that it is not known to have restated."""
    days = online.views.with_status(DayStatus.COMPLETE, complete)
    if lacking := set(complete).difference(days):
        stored.reporter.note(f"Not compared, as the API has no counts of them: {describe_many_days(lacking)}")
    for entry in breaks_of(stored.traits(complete)):
        if entry.restated and entry.days_within(days):
            stored.reporter.note(f"Not compared, as they are known to differ, are the days of {entry}")
            days = [day for day in days if not entry.days_within([day])]
    if not days:
        raise UsageError(f"none of the store's days can be compared with the API: {describe_days(complete)}")
    return days


def _check_totals(stored: Wiki, online: Wiki, days: list[date], problems: list[str]) -> dict[str, int]:
    totals = _Counts(np.array(days), *(np.array(list(map(wiki.views.total, days))) for wiki in (stored, online)))
    unequal, far = totals.beyond(0), totals.beyond(_TOTAL_TOLERANCE)
    if len(far.days):
        problems.append(
            f"The wiki's total is over {_TOTAL_TOLERANCE:.0%} off the API's {far}. The days are "
            f"{describe_many_days(far.days.tolist())}. {_WHY_TOTALS} If the dumps were reissued, "
            "`wiki-attention ingest --refresh` reads them again."
        )
    elif len(unequal.days):
        stored.reporter.note(f"The wiki's total differs a little {unequal}. That is to be expected. {_WHY_TOTALS}")
    return {"days_compared_online": len(days), "days_equal_online": len(days) - len(unequal.days)}


def _check_pages(stored: StoredWiki, online: Wiki, days: list[date], problems: list[str]) -> dict[str, int]:
    if not stored.workspace.has_snapshot:
        stored.reporter.warn("no page is compared with the API, as the store has no snapshot to fold in redirects")
        return {"pages_compared_online": 0, "pages_equal_online": 0}
    compared, slight, failed = dict(_sampled_pages(stored, online, days)), [], []
    for title, counts in compared.items():
        if (far := counts.beyond(_PAGE_TOLERANCE, _FEW_VIEWS)).gaps.sum() > _ODD_SHARE * counts.asked.sum():
            failed.append(f"{title} is over {_PAGE_TOLERANCE:.0%} off the API {far}.")
        elif counts.gaps.any():
            slight.append(f"{title} {counts.beyond(0)}")
    stored.reporter.note(f"Pages compared with the API: {some_of(list(compared)) or 'none'}")
    if slight:
        stored.reporter.note(f"These pages differ a little, which is to be expected: {some_of(slight)}. {_WHY_PAGES}")
    if failed:
        problems += [*failed[:-1], f"{failed[-1]} {_WHY_PAGES} That rarely comes to so much."]
    if not compared:
        problems.append("No page of the sample could be compared with the API.")
    return {"pages_compared_online": len(compared), "pages_equal_online": len(compared) - len(slight) - len(failed)}


def _sampled_pages(stored: StoredWiki, online: Wiki, days: list[date]) -> Iterator[tuple[str, _Counts]]:
    """Yield pages from the most read to little-read ones, each with its counts."""
    ranked = stored.leading([(days[-_RANKED_DAYS:], 1)], _AMONG)
    if ranked.counts is None or ranked.page_ids is None or not len(ranked.titles):
        return
    count = min(_PAGES, len(ranked.titles))
    rows = np.arange(count) + np.geomspace(1, len(ranked.titles) - count + 1, count).round().astype(int) - 1
    titles = ranked.titles.take(rows).to_pylist()
    # An id still finds a page that was renamed since the snapshot.
    page_ids = ranked.page_ids[rows].tolist()
    selection = online.finder.look_up([f"{site_url(stored.project)}/wiki/{BY_ID}{each}" for each in page_ids])
    reasons = _reasons_to_differ(stored.workspace, page_ids, selection)
    if left_out := [f"{title} ({reason})" for title, reason in zip(titles, reasons, strict=True) if reason]:
        stored.reporter.note(f"Not compared with the API: {some_of(left_out)}")
    ours, theirs = ranked.counts.take(rows).views(days), selection.by_title(selection.counts.views(days))
    for title, reason, own, asked in zip(titles, reasons, ours, theirs, strict=True):
        if not reason:
            yield title, _Counts(np.array(days), own, asked)


def _reasons_to_differ(workspace: Workspace, page_ids: Sequence[int], selection: Selection) -> list[str | None]:
    """Say for each page why its counts cannot be those of the API, or give None."""
    ids, trimmed = workspace.snapshot.articles["page_id"], workspace.exclusions.redirects.values()
    reasons = dict.fromkeys(
        (ids[article].as_py() for article in trimmed), "the theme file excludes one of its redirects"
    )
    return [
        reasons.get(page_id) if page_id == today else "deleted or merged since the snapshot"
        for page_id, today in zip(page_ids, selection.page_ids.tolist(), strict=True)
    ]
