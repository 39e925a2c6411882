"""The one verdict on traffic that passes for readers but probably is not.

A page's day is *suspect* if it came from one kind of device far more than the rest of the wiki's did, or if it lies
in a spell of one of the `shapes`. Over any days, a page is flagged if half of its views came on suspect ones.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, expand_ranges, numbers, run_starts, single_array
from wiki_attention.statistics.shapes import DAYS_AFTER, NATIONAL_NEWS, NO_SPELLS, SUDDEN, Spells
from wiki_attention.store.view_file import BUSY_VIEWS

_ODDS = 10  # Times the odds of that device in the rest of the wiki.
# A large bot tilts a small wiki's own split, so the odds alone would put the blame on ordinary pages.
_LEAST_DESKTOP, _LEAST_MOBILE = 0.5, 0.95

_DESKTOP, _MOBILE, _FLASH, _STEP = range(4)
FLAGS = (
    "likely bot: far more desktop views than on the rest of the wiki",
    "likely bot: far more mobile views than on the rest of the wiki",
    "likely bot: views leapt and were gone at once",
    "likely bot, or a rename: views leapt and stayed level",
)
DEVICE_METHOD = (
    f"Articles were flagged as likely bots if half of their views came on suspect days. A day with {BUSY_VIEWS} "
    f"views or more was suspect if over {_LEAST_DESKTOP:.0%} came from desktops or over {_LEAST_MOBILE:.0%} from "
    f"phones, at {_ODDS} times the odds of that device on the rest of the wiki."
)
METHOD = (
    f"{DEVICE_METHOD} So were the days of a {SUDDEN}-fold leap to {NATIONAL_NEWS:,} views that left no trace a week "
    f"later, and those of a leap that did not fade in {DAYS_AFTER} days (or four weeks, if no more were "
    "known), for as long as it held its level and for a year at most."
)


def verdict(flag: str | None) -> str:
    """Give a flag without its reason, as in `likely bot, or a rename`."""
    return (flag or "").partition(":")[0]


class TitleViews(NamedTuple):
    """Titles whose split by device is known, in order of page. A page's own title and its redirects stand apart."""

    pages: Array
    titles: pa.Array
    views: Array  # By day and title.
    desktop: Array

    def by_page(self, count: int) -> Array:
        """Sum the views, and those on desktops, for each of `count` pages."""
        sums = (np.bincount(self.pages, each.sum(axis=0, dtype=np.int64), count) for each in (self.views, self.desktop))
        return np.array(list(sums), np.int64)


class Suspects(NamedTuple):
    """Suspect days, an item for each page and day."""

    pages: Array
    days: Array  # datetime64[D]
    views: Array
    reasons: Array  # Positions in FLAGS.
    titles: pa.Array  # The title that had most of the page's views on that day, where that is known.

    def take(self, kept: Array) -> "Suspects":
        return Suspects(*(values.take(kept) for values in self))

    def among(self, pages: Array) -> "Suspects":
        """Keep those of some distinct pages, each under its page's place among them."""
        kept, order = self.take(np.flatnonzero(np.isin(self.pages, pages))), np.argsort(pages)
        return kept._replace(pages=order[pages.searchsorted(kept.pages, sorter=order)])

    def of_rows(self, pages: Array, days: Array, rows: Array) -> "Suspects":
        """Keep those among some pairs of a page and a day, each with the pair's item of `rows` as its page."""
        own, wanted = (p.astype(np.int64) << 32 | d.astype(np.int64) for p, d in (self[:2], (pages, days)))
        order = np.argsort(own)
        found, pairs = expand_ranges(*(own[order].searchsorted(wanted, side) for side in ("left", "right")))
        return self.take(order[found])._replace(pages=rows[pairs])

    def are_flagged(self, totals: Array) -> Array:
        """Tell which pages are flagged, given their views on all of the days that were looked at."""
        return 2 * np.bincount(self.pages, self.views, len(totals)) >= np.maximum(totals, 1)

    def flags(self, totals: Array, titles: pa.Array) -> pa.Array:
        """Say for each page why it is flagged, or give null. A redirect that carried the traffic is named."""
        is_flagged, flags = self.are_flagged(totals), np.full(len(totals), None)
        kept, pages = self.take(np.flatnonzero(is_flagged[self.pages])), np.flatnonzero(is_flagged)
        carriers = single_array(kept.titles).fill_null("").dictionary_encode()
        reasons, codes = (_heaviest(kept.pages, each, kept.views) for each in (kept.reasons, numbers(carriers.indices)))
        named = zip(carriers.dictionary.take(codes).to_pylist(), titles.take(pages).to_pylist(), strict=True)
        flags[pages] = [
            FLAGS[reason] + (f", through the redirect {carrier}" if carrier not in ("", own) else "")
            for reason, (carrier, own) in zip(reasons, named, strict=True)
        ]
        return pa.array(flags, pa.string())


def _heaviest(owners: Array, values: Array, weights: Array) -> Array:
    """Give each owner, in order, the value that has most weight."""
    pairs, places = np.unique(owners.astype(np.int64) << 32 | values, return_inverse=True)
    pairs = pairs[np.lexsort((-np.bincount(places, weights), pairs >> 32))]
    return pairs[run_starts(pairs >> 32)] & (2**32 - 1)


def judge(
    days: Array, split: TitleViews, wiki: Array, spells: Spells = NO_SPELLS, in_spells: Array | None = None
) -> Suspects:
    """Give the verdict on some days. `wiki` holds its views on each, and then those on desktops.

    `in_spells` has, by day and spell, the views of its suspect days. Where devices give a reason too, it is theirs.
    """
    # Only a title's busy days count, since the store knows the split of no others for certain.
    is_busy, firsts = split.views >= BUSY_VIEWS, run_starts(split.pages)
    views, desktop = (np.add.reduceat(each * is_busy, firsts, axis=1, dtype=np.int64) for each in split[2:])
    rows, columns = np.nonzero((desktop > _LEAST_DESKTOP * views) | (desktop < (1 - _LEAST_MOBILE) * views))
    views, desktop, (wiki_views, wiki_desktop) = views[rows, columns], desktop[rows, columns], wiki[:, rows]
    odds = _odds(views, desktop) / _odds(wiki_views - views, wiki_desktop - desktop)
    is_desktop = desktop > _LEAST_DESKTOP * views
    # Early files count desktops only, and a config may keep one kind of device.
    is_suspect = np.where(is_desktop, odds > _ODDS, odds < 1 / _ODDS) & (wiki_desktop > 0) & (wiki_desktop < wiki_views)
    found = np.array([split.pages[firsts[columns]], rows, views, np.where(is_desktop, _DESKTOP, _MOBILE)])[
        :, is_suspect
    ]
    if in_spells is not None:
        rows, columns = np.nonzero(in_spells)
        reasons = np.where(spells.is_step[columns], _STEP, _FLASH)
        found = np.hstack([found, np.array([spells.pages[columns], rows, in_spells[rows, columns], reasons], np.int64)])
    pages, rows, views, reasons = found[:, np.unique(found[0] << 32 | found[1], return_index=True)[1]]
    return Suspects(pages, days[rows], views, reasons, _carriers(split, pages, rows, views))


def _odds(views: Array, desktop: Array) -> Array:
    """Give the odds of a desktop. Half a view on each side keeps them finite."""
    return (desktop.clip(min=0) + 0.5) / ((views - desktop).clip(min=0) + 0.5)


def _carriers(split: TitleViews, pages: Array, rows: Array, views: Array) -> pa.Array:
    """Give for each page and day the title that had over half of those views, or null."""
    titles, owners = expand_ranges(split.pages.searchsorted(pages), split.pages.searchsorted(pages, "right"))
    carries, chosen = split.views[rows[owners], titles] > views[owners] / 2, np.full(len(pages), -1)
    chosen[owners[carries]] = titles[carries]
    return pc.take(split.titles, pa.array(chosen, mask=chosen < 0))
