"""Candidates for rankings and stories, from Wikimedia's top lists. These hold 1,000 titles for each day and month."""

import itertools
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month, days_between, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, some_of
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Leaders, Term
from wiki_attention.online.finder import Found, OnlineFinder
from wiki_attention.online.moves import moves_from
from wiki_attention.online.replies import position
from wiki_attention.sources.api_pageviews import ALL_ACCESS, TOP_LENGTH
from wiki_attention.sources.api_wiki import Page
from wiki_attention.statistics.order import highest
from wiki_attention.statistics.rises import JUMP
from wiki_attention.store.views import DayStatus

_LEAST_LOOKED_UP = 300
# So many articles are counted in full, which takes a request for each of their redirects.
_MOST_RECOUNTED = 100
_MOST_RUNNERS_UP = 25
_MOST_UNLISTED_SHARE = 0.25  # What an article's unlisted redirects are expected to add to its views, at most.
_DAYS_BEFORE = 7  # Those whose lists a day's list is set against.
METHOD = f"Candidates were taken from Wikimedia's lists of the {TOP_LENGTH:,} most-viewed titles of each month or day."


class _Listed:
    """What some lists tell of a title's views. Where one lacks the title, it had no more than that list's last."""

    def __init__(self, lists: Sequence[Mapping[str, int]]) -> None:
        self.least, self._above_last, self.most_unlisted = Counter[str](), Counter[str](), 0
        for listed in lists:
            last = min(listed.values())
            self.least.update(listed)
            self._above_last.update({title: views - last for title, views in listed.items()})
            self.most_unlisted += last

    def most(self, title: str) -> int:
        return self.most_unlisted + self._above_last[title]


class _Article(NamedTuple):
    title: str
    page_id: int
    listed: list[str]  # Its titles in the lists: its own, redirects and former ones.


def leading_articles(finder: OnlineFinder, terms: Sequence[Term], count: int) -> Leaders:
    """Pick articles from the lists and count them in full. A long ranking by views alone is the lists' own."""
    candidates = _Candidates(finder, terms, count)
    finder.reporter.note(
        f"Articles are picked from Wikimedia's top lists, which end at {TOP_LENGTH:,} titles and have no themes."
    )
    if len(terms) == 1 and min(count, len(candidates.articles)) > _MOST_RECOUNTED:
        leaders = candidates.as_listed()
    else:
        leaders = candidates.recounted()
    if len(leaders.titles) < count:
        kind = " that moved this way" * (len(terms) > 1)
        finder.reporter.warn(f"the top lists hold only {counted(len(leaders.titles), 'article')}{kind}")
    return leaders


def rising_articles(finder: OnlineFinder, days: Sequence[date], count: int = _MOST_RECOUNTED) -> PageCounts:
    """Give the candidates for stories: up to `count` articles that rose most in the lists of some days, in that order.

    A title rises on a day that doubles its median of the week before. Where a list lacks it, the list's last counts.
    """
    around = days_between(days[0] - timedelta(_DAYS_BEFORE), days[-1])
    lists = _lists(finder, finder.loaded.with_status(DayStatus.COMPLETE, around), by_month=False)
    by_day, excess = {day: _Listed(own) for day, own in lists.items()}, Counter[str]()
    for day in filter(by_day.__contains__, days):
        before = list(filter(None, (by_day.get(day - timedelta(back + 1)) for back in range(_DAYS_BEFORE))))
        for title, views in by_day[day].least.items() if before else ():
            if views >= JUMP * (usual := statistics.median_low(each.most(title) for each in before)):
                excess[title] += views - usual
    articles = listed_articles(finder, excess, days, count)
    finder.reporter.note(
        f"Only the {counted(min(count, len(articles)), 'article')} that rose most in Wikimedia's daily top lists were "
        f"looked at. The lists end at {TOP_LENGTH:,} titles."
    )
    return finder.selection(list(finder.find(each.title for each in articles[:count]).values())).counts


class _Candidates:
    """The listed articles, in order of the highest score that the lists allow each. One of the terms raises it."""

    def __init__(self, finder: OnlineFinder, terms: Sequence[Term], count: int) -> None:
        self._finder, self._terms, self._count = finder, terms, count
        lists = [_Listed(list(itertools.chain(*_lists(finder, days).values()))) for days, _ in terms]
        self._raising = max(range(len(terms)), key=lambda at: terms[at][1])
        (self._days, self._factor), self._listed = terms[self._raising], lists[self._raising]
        self._lowering = [(listed, factor) for listed, (_, factor) in zip(lists, terms, strict=True) if factor < 0]
        scores = {title: self._most([title]) for title in self._listed.least}
        self.articles = listed_articles(finder, scores, self._days, count)
        self._own_scores: dict[str, int] = {}  # Of the runners-up whose own title's views were asked for.

    def as_listed(self) -> Leaders:
        """Rank by the views in the lists."""
        if list(self._finder.loaded.agents) != ["user"]:
            raise UsageError(f"the top lists count the agent `user` only; for others, rank up to {_MOST_RECOUNTED}")
        lack = "they lack small redirects, and the days or months in which an article fell off a list"
        self._finder.reporter.warn(f"with over {_MOST_RECOUNTED} rows, views are only those in the lists: {lack}")
        best = sorted(self.articles, key=lambda each: (-self._least(each), each.title))[: self._count]
        titles, page_ids, _ = zip(*best, strict=True)
        method = [METHOD, f"Views are those in the lists, so {lack}."]
        return Leaders(
            pa.array(titles), [np.array(list(map(self._least, best)))], None, np.array(page_ids), method=method
        )

    def recounted(self) -> Leaders:
        """Count the first articles in full, and then the others that could still pass one of them."""
        finder, count, found = self._finder, self._count, dict[str, Found]()
        due = [each.title for each in self.articles[:count]]
        while True:
            found |= finder.find(due)
            selection = finder.selection(list(found.values()))
            totals, scores, best = self._scored(selection.counts)
            views = dict(zip(found, selection.by_title(totals[self._raising]).tolist(), strict=True))
            shares = (views[each.title] / self._most_views(each.listed) - 1 for each in self._among(views))
            # The fewer articles are counted, the less their redirects tell of those of the others.
            unlisted_share = min(_MOST_UNLISTED_SHARE, max([1 / (len(found) + 2), *shares]))
            others, rivals = self._runners_up(found, scores, unlisted_share)
            room = max(0, count + _MOST_RUNNERS_UP - len(found))
            if not (due := list(dict.fromkeys([*self._former_holders(views), *rivals]))[:room]):
                break
        # Fewer pages have their renames traced more thoroughly, so the leaders are scored once more on their own.
        totals, scores, best = self._scored(leaders := selection.counts.take(best))
        unseen = max([self._factor * self._listed.most_unlisted, *others.values()])
        if (sure := np.count_nonzero(scores[best] >= unseen)) < len(best):
            finder.reporter.warn(f"from rank {sure + 1} on, an article may be lacking that the top lists do not show")
        counts = leaders.take(best)
        page_ids = np.array([finder.pages[title].pageid for title in counts.titles.to_pylist()], np.int64)
        return Leaders(counts.titles, [views[best] for views in totals], counts, page_ids, method=[METHOD])

    def _runners_up(
        self, found: Mapping[str, Found], scores: Array, unlisted_share: float
    ) -> tuple[dict[str, float], list[str]]:
        """Give the highest score that each uncounted article can have, and name those that are to be counted next.

        The lists say little of the days on which they lack a title. So a rival's own title is asked for first, which
        often rules it out without a request for each of its redirects.
        """
        uncounted = {each.title: each for each in self.articles if each.title not in found}
        while True:
            possible = {title: self._possible(each) * (1 + unlisted_share) for title, each in uncounted.items()}
            rivals = _rivals(possible, scores, self._count)
            unread = [title for title in rivals if title not in self._own_scores]
            if not unread or len(self._own_scores) >= _MOST_RECOUNTED:
                return possible, rivals
            self._own_scores |= {title: self._own_score(uncounted[title]) for title in unread}

    def _possible(self, article: _Article) -> float:
        if article.title not in self._own_scores:
            return self._most(article.listed)
        return self._own_scores[article.title] + self._most([each for each in article.listed if each != article.title])

    def _own_score(self, article: _Article) -> int:
        replies, loaded = self._finder.replies, self._finder.loaded
        return sum(
            factor * int(replies.views(series, days[-1], loaded.is_loaded)[list(map(position, days))].sum())
            for series in loaded.series(article.title, None, article.page_id)
            for days, factor in self._terms
        )

    def _scored(self, counts: PageCounts) -> tuple[list[Array], Array, Array]:
        """Give some pages' views for each term, their scores, and the numbers of the best ones in order."""
        totals = [counts.peaks(days).views for days, _ in self._terms]
        scores = np.sum([views * factor for views, (_, factor) in zip(totals, self._terms, strict=True)], axis=0)
        return totals, scores, highest(scores, self._count, counts.titles)

    def _former_holders(self, views: Mapping[str, int]) -> list[str]:
        """Name the uncounted articles that once had the title of one which has fewer `views` than the lists give it."""
        titles = [each.title for each in self._among(views) if views[each.title] < self._least(each)]
        pages = (page for title in titles for page in _holders(self._finder, Found(title), self._days) if page)
        return [page.title for page in pages if self._finder.is_article(page) and page.title not in views]

    def _among(self, titles: Mapping[str, int]) -> list[_Article]:
        return [each for each in self.articles if each.title in titles]

    def _least(self, article: _Article) -> int:
        return sum(self._listed.least[title] for title in article.listed)

    def _most_views(self, titles: Sequence[str]) -> int:
        return sum(map(self._listed.most, titles))

    def _most(self, titles: Sequence[str]) -> float:
        """Give the highest score of an article that has only those listed titles."""
        lowered = sum(factor * listed.least[title] for listed, factor in self._lowering for title in titles)
        return self._factor * self._most_views(titles) + lowered


def _rivals(possible: Mapping[str, float], scores: Array, count: int) -> list[str]:
    """Name those whose `possible` score would be among the highest `count`, but no more than places are in doubt."""
    least = max(0, np.sort(scores)[-count]) if len(scores) >= count else 0
    rivals = sorted((title for title, score in possible.items() if score > least), key=lambda title: -possible[title])
    return rivals and rivals[: count - np.count_nonzero(scores >= possible[rivals[0]])]


def listed_articles(
    finder: OnlineFinder, scores: Mapping[str, float], days: Sequence[date], count: int
) -> list[_Article]:
    """Find the articles of the titles with the highest scores on some days, and rank them by the sum of those.

    Gives more than `count` if there are; titles far below that rank are not looked up.
    """
    titles = sorted((title for title, score in scores.items() if score > 0), key=lambda title: (-scores[title], title))
    articles: dict[str, _Article] = {}
    gone, step = [], max(_LEAST_LOOKED_UP, 3 * count)
    for first in range(0, len(titles), step):
        for title, found in finder.find(titles[first : first + step], bare=True).items():
            is_leading = len(articles) <= count
            # An article that moved away may have left nothing in its place, or a disambiguation page.
            is_doubtful = found.is_missing or (found.page and "disambiguation" in found.page.pageprops)
            pages = _holders(finder, found, days) if is_leading and is_doubtful else [found.page]
            for page in filter(finder.is_article, filter(None, pages)):
                articles.setdefault(page.title, _Article(page.title, page.pageid, [])).listed.append(title)
            if found.fault == "unknown" and is_leading and not any(pages):
                gone.append(title)
        if len(articles) > count:
            break
    if gone:
        finder.reporter.note(f"In the top lists, but no page of the wiki today: {some_of(gone)}")
    return sorted(articles.values(), key=lambda each: (-sum(scores[title] for title in each.listed), each.title))


def _holders(finder: OnlineFinder, found: Found, days: Sequence[date]) -> list[Page | None]:
    """Give the pages that had a title on any of `days`: up to each move away from it, it was the moved page's."""
    moves = moves_from(finder.query, found.title)
    holders: dict[int, Page | None] = {}
    for move in sorted((each for each in moves if each.timestamp.date() >= days[0]), key=lambda each: each.timestamp):
        title = finder.titles_of([move.logpage]).get(move.logpage) or move.params.target_title
        page = finder.find([title], bare=True)[title].page
        holders[page.pageid if page else 0] = page
        if move.timestamp.date() > days[-1]:
            return list(holders.values())
    return list((holders | {found.page.pageid if found.page else 0: found.page}).values())


def _lists(
    finder: OnlineFinder, days: Sequence[date], *, by_month: bool = True
) -> dict[Month | date, list[dict[str, int]]]:
    """Give each period's lists, one for each access method. A whole month whose list is out is one period."""
    methods = finder.loaded.access or (ALL_ACCESS,)

    def published(periods: Sequence[Month | date]) -> dict[Month | date, list[dict[str, int]]]:
        lists = iter(finder.replies.top_lists([(method, period) for period in periods for method in methods]))
        by_period = {period: list(filter(None, itertools.islice(lists, len(methods)))) for period in periods}
        return {period: own for period, own in by_period.items() if len(own) == len(methods)}

    whole = [month for month, own in itertools.groupby(days, Month.of) if by_month and list(own) == month.days]
    lists = published(whole)
    rest = [day for day in days if Month.of(day) not in lists]
    if not (lists := lists | published(rest)):
        raise UsageError(f"the API has no top list of {finder.replies.project} for {describe_days(days)} yet")
    if lacking := [day for day in rest if day not in lists]:
        finder.reporter.warn(f"no top list, so a page that led only then is not ranked: {describe_days(lacking)}")
    return lists
