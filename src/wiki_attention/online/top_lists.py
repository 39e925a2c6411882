"""The articles that lead Wikimedia's top lists, which hold 1,000 titles for each day and month."""

import itertools
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import Month, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import some_of
from wiki_attention.counts.wiki import Leaders, Term
from wiki_attention.online.finder import Found, OnlineFinder
from wiki_attention.online.moves import moves_from
from wiki_attention.sources.api_pageviews import ALL_ACCESS, TOP_LENGTH
from wiki_attention.sources.api_wiki import Page

_LEAST_LOOKED_UP = 300
# So many articles are counted in full, which takes a request for each of their redirects.
_MOST_RECOUNTED = 100
# An article that the lists put this near to the last rank may pass it once its redirects are counted.
_RUNNER_UP_SHARE, _MOST_RUNNERS_UP = 0.8, 10
_METHOD = f"Candidates were taken from Wikimedia's lists of the {TOP_LENGTH:,} most-viewed titles of each month or day."


class Listed(NamedTuple):
    title: str
    views: int
    page_id: int


def leading_articles(finder: OnlineFinder, terms: Sequence[Term], count: int) -> Leaders:
    """Pick articles from the lists of the days that raise a score, and count them in full if they are not too many."""
    days = max(terms, key=lambda term: term[1])[0]
    listed = _listed_articles(finder, days, count, trace_moves=count <= _MOST_RECOUNTED)
    if len(listed) < count:
        finder.reporter.warn(f"the top lists hold only {len(listed):,} articles")
    if min(count, len(listed)) > _MOST_RECOUNTED:
        if list(finder.loaded.agents) != ["user"]:
            raise UsageError(f"the top lists count the agent `user` only; for others, rank up to {_MOST_RECOUNTED}")
        lack = "they lack small redirects, and the days or months in which an article fell off a list"
        finder.reporter.warn(f"with over {_MOST_RECOUNTED} rows, views are only those in the lists: {lack}")
        titles, views, page_ids = zip(*listed[:count], strict=True)
        method = [_METHOD, f"Views are those in the lists, so {lack}."]
        return Leaders(pa.array(titles), [np.array(views)], None, np.array(page_ids), method=method)
    near = [each for each in listed[count:] if each.views >= _RUNNER_UP_SHARE * listed[count - 1].views]
    names = sorted(each.title for each in listed[:count] + near[:_MOST_RUNNERS_UP])
    selection = finder.selection(list(finder.find(names).values()))
    totals = [selection.by_title(selection.counts.peaks(own).views) for own, _ in terms]
    scores = np.sum([views * factor for views, (_, factor) in zip(totals, terms, strict=True)], axis=0)
    best = np.argsort(-scores, kind="stable")[: min(count, np.count_nonzero(scores > 0))]
    counts = selection.counts.take(selection.page_numbers[best])
    return Leaders(counts.titles, [views[best] for views in totals], counts, selection.page_ids[best], method=[_METHOD])


def _listed_articles(finder: OnlineFinder, days: Sequence[date], count: int, *, trace_moves: bool) -> list[Listed]:
    """Rank articles by their views in the lists of `days`, with those of their listed redirects.

    Gives more than `count` if the lists have them; titles far below that rank are not looked up. With `trace_moves`,
    a leading title that a page has since left counts for that page.
    """
    titles = sorted(_listed_titles(finder, days).items(), key=lambda item: (-item[1], item[0]))
    totals: Counter[tuple[str, int]] = Counter()
    gone, step = [], max(_LEAST_LOOKED_UP, 3 * count)
    for first in range(0, len(titles), step):
        listed = dict(titles[first : first + step])
        for title, found in finder.find(listed, bare=True).items():
            is_leading = len(totals) <= count
            # A redirect's views go to its target anyway.
            is_doubtful = found.is_missing or (found.page and found.page.title == title)
            pages = _holders(finder, found, days) if trace_moves and is_leading and is_doubtful else [found.page]
            for page in filter(None, pages):
                if finder.is_article(page):
                    totals[page.title, page.pageid] += listed[title]
            if found.fault == "unknown" and is_leading and not any(pages):
                gone.append(title)
        if len(totals) > count:
            break
    if gone:
        finder.reporter.note(f"In the top lists, but no page of the wiki today: {some_of(gone)}")
    articles = (Listed(title, views, page_id) for (title, page_id), views in totals.items())
    return sorted(articles, key=lambda each: (-each.views, each.title))


def _holders(finder: OnlineFinder, found: Found, days: Sequence[date]) -> list[Page | None]:
    """Give the pages that had a title on any of `days`: up to each move away from it, it was the moved page's."""
    moves = moves_from(partial(finder.replies.query, finder.loaded.days[-1]), found.title)
    holders: dict[int, Page | None] = {}
    for move in sorted((each for each in moves if each.timestamp.date() >= days[0]), key=lambda each: each.timestamp):
        title = finder.titles_of([move.logpage]).get(move.logpage) or move.params.target_title
        page = finder.find([title], bare=True)[title].page
        holders[page.pageid if page else 0] = page
        if move.timestamp.date() > days[-1]:
            return list(holders.values())
    return list((holders | {found.page.pageid if found.page else 0: found.page}).values())


def _listed_titles(finder: OnlineFinder, days: Sequence[date]) -> Counter[str]:
    """Sum the lists of whole months, and of the other days. A month whose list is not out yet goes by its days."""
    methods, totals = finder.loaded.access or (ALL_ACCESS,), Counter[str]()

    def add(periods: list[Month] | list[date]) -> list[Month | date]:
        """Add the lists that the API has, and give the periods of the others."""
        lists = iter(finder.replies.top_lists([(method, period) for period in periods for method in methods]))
        lacking: list[Month | date] = []
        for period in periods:
            own = list(itertools.islice(lists, len(methods)))
            for listed in own if all(own) else ():
                totals.update(listed)
            lacking += [] if all(own) else [period]
        return lacking

    months = [month for month, own in itertools.groupby(days, Month.of) if list(own) == month.days]
    covered = set(months) - set(add(months))
    rest = [day for day in days if Month.of(day) not in covered]
    lacking = [day for day in add(rest) if isinstance(day, date)]
    if not totals:
        raise UsageError(f"the API has no top list of {finder.replies.project} for {describe_days(days)} yet")
    if lacking:
        finder.reporter.warn(f"no top list, so a page that led only then is not ranked: {describe_days(lacking)}")
    finder.reporter.note(
        f"Articles are picked from Wikimedia's top lists, which end at {TOP_LENGTH:,} titles and have no themes."
    )
    return totals
