"""What a digest says, and in which order."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import day_runs
from wiki_attention.base.wording import (
    access_methods,
    agents,
    joined,
    long_date,
    on_days,
    rounded,
    short_span,
    wiki_name,
)
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.caveats import breaks_met, report_caveats
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.digest import document as doc
from wiki_attention.publish.digest.most_read import MostRead, TopList
from wiki_attention.publish.digest.story_entries import BROAD_RISE, StoryEntry, StoryWriter, story_entries
from wiki_attention.statistics.baselines import LEAST_DAYS, RULE
from wiki_attention.statistics.bots import verdict
from wiki_attention.statistics.rises import least_views
from wiki_attention.store.views import DayStatus

# So many stories are read besides those asked for: some repeat a page, and some only join pages of the table.
_SPARE_STORIES = 25
# They are translucent, so that they suit a light page and a dark one.
_COLOURS = ("#0072b229", "#e69f0033", "#009e7329", "#cc79a733", "#8a5a2b29", "#f0e44240", "#6b4a8f29", "#d5200024")
_DUMPS = doc.Link("Wikimedia's pageview dumps", "https://dumps.wikimedia.org/other/pageview_complete/")
_API = doc.Link("Wikimedia's pageviews API", "https://doc.wikimedia.org/generated-data-platform/aqs/analytics-api/")


class Origin(NamedTuple):
    """What a reader must know of where the counts came from."""

    is_online: bool = False
    is_synthetic: bool = False
    has_exclusions: bool = False  # Whether the theme file excludes any page.


class Report:
    """The table of the most read, `count` stories, what was left out, and a note on the numbers."""

    def __init__(self, wiki: Wiki, ranking: MostRead, count: int, origin: Origin) -> None:
        self._wiki, self._ranking, self._origin = wiki, ranking, origin
        self._now, self._previous = ranking.now, next(iter(ranking.earlier), None)
        self._first, self._last, self._count = self._now.counted[0], self._now.counted[-1], count
        stories = wiki.stories(self._now.counted)
        listing = stories.select(count + _SPARE_STORIES, self._first, self._last)
        # The last traces of old news would otherwise fill the list of a quiet day.
        least = least_views(np.array(wiki.views.total(self._last)))
        self._entries = story_entries([story for story in listing.stories if story.excess >= least], count)
        self._bot_rises = listing.left_out
        compared = [day for each in (self._previous, self._now) if each for day in each.days]
        self._span = Answer(
            pa.table({}), self._now.days, notes=stories.notes, windows=[compared], counts_partial_days=True
        )

    def document(self) -> doc.Document:
        """Give the document, and tell the reporter of its gaps and breaks."""
        blocks: list[doc.Block] = []
        if self._origin.is_synthetic:
            blocks.append(doc.Paragraph([doc.Strong("This data is synthetic, and says nothing about Wikipedia.")]))
        if gaps := self._gaps(self._now.days):
            blocks.append(doc.Paragraph([gaps]))
        blocks += [*self._most_read(), doc.Heading("Stories"), self._stories()]
        blocks += [doc.Heading("Left out"), doc.Items(list(self._left_out()))]
        blocks += [doc.Heading("About these numbers"), *map(doc.Paragraph, self._notes())]
        report_caveats(self._wiki, self._span)
        return doc.Document(f"Most read on {wiki_name(self._wiki.project)}: {self._period()}", blocks)

    def _period(self) -> str:
        if self._ranking.unit == "month" and [self._first.day, self._last] == [1, self._now.days[-1]]:
            return long_date(self._first).removeprefix("1 ")
        return short_span(self._first, self._last)

    def _most_read(self) -> Iterator[doc.Block]:
        if not (entries := self._now.entries):
            yield doc.Paragraph(["No article had views that could be ranked."])
            return
        lede: list[doc.Inline] = [self._article(entries[0].title), " was the most read article "]
        lede.append(f"{on_days(self._first, self._last)}, with {rounded(entries[0].views)} views.")
        if self._previous:
            new = sum(not self._previous.rank(entry.title) for entry in entries)
            lede.append(f" The list has {new or 'no'} new {'entry' if new == 1 else 'entries'}.")
        yield from (doc.Paragraph(lede), doc.Heading(f"The top {len(entries)}"), self._table())

    def _table(self) -> doc.Table:
        titles = [entry.title for entry in self._now.entries]
        columns = [
            doc.Column("Rank", [[str(rank)] for rank in range(1, len(titles) + 1)], is_numeric=True),
            doc.Column("Article", [[self._article(title)] for title in titles]),
            doc.Column("Views", [[f"{entry.views:,}"] for entry in self._now.entries], is_numeric=True),
        ]
        if self._previous:
            ranks = [[str(self._previous.rank(title) or "new")] for title in titles]
            columns.append(doc.Column(self._previous_heading, ranks, is_numeric=True))
        if self._shows_runs:
            runs = [[f"{length}{'+' * is_open}"] for length, is_open in map(self._ranking.run, titles)]
            columns.append(doc.Column(self._run_heading, runs, is_numeric=True))
        groups = self._groups(titles)
        names = [[_story_name(groups[title])] if title in groups else [] for title in titles]
        descriptions = self._now.counts.facts().descriptions() if self._now.counts else []
        about = [[doc.Quoted(each)] if each else [] for each in descriptions]
        columns += [doc.Column(heading, cells) for heading, cells in (("Story", names), ("About", about)) if any(cells)]
        shared = [entry for entry in dict.fromkeys(groups.values()) if list(groups.values()).count(entry) > 1]
        colours = dict(zip(shared, _COLOURS, strict=False))
        return doc.Table(columns, [colours.get(groups[title]) if title in groups else None for title in titles])

    def _groups(self, titles: Sequence[str]) -> dict[str, StoryEntry]:
        """Give the story of each page that shares one within the table, or is in a listed story of another name."""
        groups = dict[str, StoryEntry]()
        for at, entry in enumerate(self._entries):
            own = [page.title for page in entry.pages if page.title in titles]
            if len(own) > 1 or (at < self._count and own != [entry.story.title]):
                groups |= dict.fromkeys(own, entry)
        return groups

    def _stories(self) -> doc.Block:
        if self._entries:
            writer = StoryWriter(self._wiki.project, self._first, self._last, {bot.title for bot in self._now.bots})
            return doc.Items(list(map(writer.text, self._entries[: self._count])), is_numbered=True)
        earlier = self._wiki.views.with_status(DayStatus.COMPLETE, self._wiki.views.days)
        if sum(day < self._last for day in earlier) < LEAST_DAYS:
            return doc.Paragraph([f"None can be told, as a story needs {LEAST_DAYS} earlier days to compare with."])
        return doc.Paragraph(["No page was read far more than usual."])

    def _left_out(self) -> Iterator[doc.Text]:
        yield ["The Main Page, and pages that are not articles or have since been deleted."]
        if self._origin.has_exclusions:
            yield ["Titles that the publisher of this report has chosen to exclude."]
        for bot in self._now.bots:
            views = f", with {rounded(bot.views)} views {on_days(self._first, self._last)}"
            yield [self._article(bot.title), views, " (", doc.Title(bot.flag or ""), ")."]
        for title, start, end, flag in self._bot_rises:
            if all(bot.title != title for bot in self._now.bots):
                when = on_days(max(start, self._first), min(end, self._last))
                yield ["A rise of ", self._article(title), f" {when} is not among the stories ({verdict(flag)})."]

    def _notes(self) -> Iterator[doc.Text]:
        yield [" ".join(filter(None, self._on_earlier_lists()))]
        if self._entries:
            yield [
                f"A story is one or more pages that were read far more than usual together. Usual is {RULE} a page "
                "rose, and nothing for a new page. Stories are found by a program, which can join pages that rose "
                "together by chance, or list one event twice. Their figures are estimates."
            ]
        for known, is_crossed in breaks_met(self._wiki, self._span).items():
            when = on_days(known.start, known.end) if known.end else f"from {long_date(known.start)}"
            if is_crossed or known.days_within(self._now.days):
                yield [f"The counting differs {when}. {known.note}"]
        views = self._wiki.views
        yield [
            "Views are not readers. They include an article's redirects, and days are in UTC. Source: ",
            _API if self._origin.is_online else _DUMPS,
            f" ({agents(views.agents)}, {access_methods(views.access or 'all')}), counted by wiki-attention.",
        ]

    def _on_earlier_lists(self) -> Iterator[str]:
        """Explain the columns that look back, and say how far they do."""
        unit, lists = self._ranking.unit, self._ranking.earlier
        if not self._previous:
            yield f"There are no earlier ranks, as the counts at hand do not cover the {unit} before."
            return
        yield f"“{self._previous_heading}” is the rank {_when(self._previous)}, and “new” means not on that list."
        if self._shows_runs:
            why = ", as the counts at hand go back no further" * self._ranking.lacks_counts
            yield (
                f"“{self._run_heading}” counts {unit}s in a row. A plus sign means at least so many: they are "
                f"counted back to {long_date(lists[-1].days[0])} only{why}."
            )
        yield self._gaps([day for each in lists for day in each.days])

    def _gaps(self, days: Sequence[date]) -> str:
        sentences = {
            DayStatus.MISSING: "There are no counts for {}.",
            DayStatus.PARTIAL: "The counts for {} are incomplete.",
        }
        found = {status: day_runs(self._wiki.views.with_status(status, days)) for status in sentences}
        named = {status: joined([short_span(first, last) for first, last in runs]) for status, runs in found.items()}
        return " ".join(sentences[status].format(spans) for status, spans in named.items() if spans)

    def _article(self, title: str) -> doc.Article:
        return doc.Article(title, self._wiki.project)

    @property
    def _shows_runs(self) -> bool:
        """Where only one earlier list is ever made, a page's rank on it says all that is known."""
        return bool(self._previous) and (len(self._ranking.earlier) > 1 or self._ranking.lacks_counts)

    @property
    def _previous_heading(self) -> str:
        return "Day before" if self._ranking.unit == "day" else f"Last {self._ranking.unit}"

    @property
    def _run_heading(self) -> str:
        return f"{self._ranking.unit.capitalize()}s on list"


def _when(listed: TopList) -> str:
    return on_days(listed.days[0], listed.days[-1])


def _story_name(entry: StoryEntry) -> doc.Inline:
    return doc.Title(entry.story.title) if entry.story.title else BROAD_RISE
