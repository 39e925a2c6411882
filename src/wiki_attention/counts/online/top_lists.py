"""The articles that lead Wikimedia's top lists, which hold 1,000 titles for each day and month."""

import itertools
from collections import Counter
from datetime import date
from functools import partial
from typing import NamedTuple

from wiki_attention.base.dates import Month, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.online.finder import Found
from wiki_attention.counts.online.moves import moves_from
from wiki_attention.counts.online.wiki import OnlineWiki
from wiki_attention.counts.pages.selection import some_of
from wiki_attention.sources.api_pageviews import ALL_ACCESS, TOP_LENGTH
from wiki_attention.sources.api_wiki import Page

_LEAST_LOOKED_UP = 300


class Listed(NamedTuple):
    title: str
    views: int
    page_id: int


def listed_articles(wiki: OnlineWiki, days: list[date], count: int, *, trace_moves: bool) -> list[Listed]:
    """Rank articles by their views in the lists of `days`, with those of their listed redirects.

    Gives more than `count` if the lists have them; titles far below that rank are not looked up. With `trace_moves`,
    a leading title that a page has since left counts for that page.
    """
    titles = sorted(_listed_titles(wiki, days).items(), key=lambda item: (-item[1], item[0]))
    totals: Counter[tuple[str, int]] = Counter()
    gone, step = [], max(_LEAST_LOOKED_UP, 3 * count)
    for first in range(0, len(titles), step):
        listed = dict(titles[first : first + step])
        for title, found in wiki.finder.find(listed, bare=True).items():
            is_leading = len(totals) <= count
            # A redirect's views go to its target anyway.
            is_doubtful = found.is_missing or (found.page and found.page.title == title)
            pages = _holders(wiki, found, days) if trace_moves and is_leading and is_doubtful else [found.page]
            for page in filter(None, pages):
                if wiki.finder.is_article(page):
                    totals[page.title, page.pageid] += listed[title]
            if found.fault == "unknown" and is_leading and not any(pages):
                gone.append(title)
        if len(totals) > count:
            break
    if gone:
        wiki.reporter.note(f"In the top lists, but no page of the wiki today: {some_of(gone)}")
    articles = (Listed(title, views, page_id) for (title, page_id), views in totals.items())
    return sorted(articles, key=lambda each: (-each.views, each.title))


def _holders(wiki: OnlineWiki, found: Found, days: list[date]) -> list[Page | None]:
    """Give the pages that had a title on any of `days`: up to each move away from it, it was the moved page's."""
    moves = moves_from(partial(wiki.replies.query, wiki.views.days[-1]), found.title)
    holders: dict[int, Page | None] = {}
    for move in sorted((each for each in moves if each.timestamp.date() >= days[0]), key=lambda each: each.timestamp):
        title = wiki.finder.titles_of([move.logpage]).get(move.logpage) or move.params.target_title
        page = wiki.finder.find([title], bare=True)[title].page
        holders[page.pageid if page else 0] = page
        if move.timestamp.date() > days[-1]:
            return list(holders.values())
    return list((holders | {found.page.pageid if found.page else 0: found.page}).values())


def _listed_titles(wiki: OnlineWiki, days: list[date]) -> Counter[str]:
    """Sum the lists of whole months, and of the other days. A month whose list is not out yet goes by its days."""
    methods, totals = wiki.views.access or (ALL_ACCESS,), Counter[str]()

    def add(periods: list[Month] | list[date]) -> list[Month | date]:
        """Add the lists that the API has, and give the periods of the others."""
        lists = iter(wiki.replies.top_lists([(method, period) for period in periods for method in methods]))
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
        raise UsageError(f"the API has no top list of {wiki.project} for {describe_days(days)} yet")
    if lacking:
        wiki.reporter.warn(f"no top list, so a page that led only then is not ranked: {describe_days(lacking)}")
    wiki.reporter.note(
        f"Articles are picked from Wikimedia's top lists, which end at {TOP_LENGTH:,} titles and have no themes."
    )
    return totals
