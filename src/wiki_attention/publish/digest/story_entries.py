"""A period's stories as the entries of a list, in which no page is named twice."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from wiki_attention.base.wording import counted, joined, on_days, rounded
from wiki_attention.publish.digest.document import Article, Inline, Quoted, Strong, Text, Title, in_series
from wiki_attention.stories.story import Story, StoryPage
from wiki_attention.themes.theme_file import OTHER

BROAD_RISE = "A broad rise"  # The name of a story that no page leads.

_NAMED_PAGES = 5
_LEAST_THEME_SHARE = 0.25


@dataclass(eq=False)
class StoryEntry:
    story: Story
    pages: list[StoryPage] = field(default_factory=list)  # Those of its pages that belong to no other entry.
    repeats: list[Story] = field(default_factory=list)  # Smaller stories that are named for one of those pages.


def story_entries(stories: Sequence[Story], count: int) -> list[StoryEntry]:
    """Give each page to the story in which it gained most, or to a larger one that it names.

    A story that is named for a page of a larger one is told with that, if it would have been among the first `count`.
    """
    entries = [StoryEntry(story) for story in stories]
    gains = [(page, entry) for entry in reversed(entries) for page in _read(entry.story)]
    homes = {page.title: entry for page, entry in sorted(gains, key=lambda pair: pair[0].excess)}
    kept: list[StoryEntry] = []
    for entry in entries:
        if (title := entry.story.title) and homes.get(title) in kept:
            homes[title].repeats += [entry.story] if len(kept) < count else []
            continue
        kept.append(entry)
        homes |= {title: entry} if title else {}
    for entry in kept:
        entry.pages = [page for page in _read(entry.story) if homes[page.title] is entry]
    return kept


@dataclass(frozen=True)
class StoryWriter:
    """Words the entries of the days from `first` to `last`."""

    project: str
    first: date
    last: date
    bots: Collection[str]  # Pages that the report leaves out, which no story may show.

    def text(self, entry: StoryEntry) -> Text:
        story = entry.story
        parts: list[Inline] = [Strong(self._name(story))]
        if story.lead and story.lead.description:
            parts += [" (", Quoted(story.lead.description), ")"]
        parts += [self._size(story), *self._gains(entry), self._course(story), *_themes(story)]
        for repeat in entry.repeats:
            parts += [" In a separate rise, ", self._name(repeat), self._size(repeat)]
        return parts

    def _name(self, story: Story) -> Inline:
        return Article(story.title, self.project) if story.title else BROAD_RISE

    def _size(self, story: Story) -> str:
        """Go on from a story's name, to say whose views its total is and of which days."""
        others = len(_read(story)) - 1
        subject = f" and {counted(others, 'other page')} together" * (others > 0) if story.title else " of many pages"
        days = [day for day, excess in story.daily_excess.items() if excess and self.first <= day <= self.last]
        when = self._on(days[0], days[-1])
        return f"{subject} drew {rounded(story.excess)} more views than usual {when}."

    def _gains(self, entry: StoryEntry) -> Iterator[Inline]:
        """Name the pages that gained most, and the story's own wherever it ranks."""
        pages = [page for page in entry.pages if page.excess >= 1 and page.title not in self.bots]
        named = [page for at, page in enumerate(pages) if at < _NAMED_PAGES or page.title == entry.story.title]
        if named and len(_read(entry.story)) > 1:
            gains: list[Text] = [
                [rounded(page.excess), " to " if at else " went to ", Article(page.title, self.project)]
                for at, page in enumerate(named)
            ]
            yield from (" Of that total, ", *in_series(gains))
            yield "" if named[-1].title.endswith((".", "!", "?")) else "."

    def _course(self, story: Story) -> str:
        """Say when it began and peaked, unless its days say so already.

        A peak after the period is not yet news, and a story whose last day is its highest may still be rising.
        """
        phrases = [f"began {self._on(story.start, story.start)}"] if story.start < self.first else []
        if story.peak <= self.last and story.peak < story.end and story.start < min(story.end, self.last):
            is_at_once = phrases and story.peak == story.start
            phrases.append("peaked that day" if is_at_once else f"peaked {self._on(story.peak, story.peak)}")
        return f" The rise {joined(phrases)}." if phrases else ""

    def _on(self, first: date, last: date) -> str:
        return on_days(first, last, self.first.year if self.first.year == self.last.year else None)


def _read(story: Story) -> list[StoryPage]:
    """Give the pages that took part in a story within the period."""
    return [page for page in story.pages if page.views]


def _themes(story: Story) -> Iterator[Inline]:
    """Name the largest theme, and any more that have a good share. Other tells a reader nothing."""
    ranked = sorted(story.themes, key=lambda theme: -story.themes[theme])
    least = _LEAST_THEME_SHARE * sum(story.themes.values())
    themes = ranked[:1] + [theme for theme in ranked[1:] if story.themes[theme] >= least]
    themes = [theme for theme in themes if theme != OTHER]
    for at, theme in enumerate(themes):
        yield from ("; " if at else f" Theme{'s' * (len(themes) > 1)}: ", Title(theme))
    yield "." * bool(themes)
