"""The clues that editors leave: a page's edits, Current events and the main page. Their words are only ever quoted."""

import itertools
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta

import mwparserfromhell

from wiki_attention.base.wording import counted, joined, long_date
from wiki_attention.clues.clue import Clue
from wiki_attention.clues.spike import Spike
from wiki_attention.online.editorial import edits_before, edits_on, written_pages
from wiki_attention.online.finder import OnlineFinder
from wiki_attention.sources.api_wiki import Revision

_ENGLISH = "en.wikipedia"
_NEWS_DAYS = 3  # Items are dated by the event, which readers may learn of later.
_SUMMARIES, _SECTIONS, _ITEMS = 4, 3, 2
_LONGEST_SUMMARY, _LONGEST_ITEM = 120, 280
_SECTION = re.compile(r"/\*(.*?)\*/")
# Characters of these classes would turn the direction of the text around them.
_DIRECTIONS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def edits(spike: Spike, finder: OnlineFinder) -> Iterator[Clue]:
    """Count the day's edits against the page's pace before, and quote some of their summaries."""
    own, before = edits_on(finder, spike.title, spike.day), edits_before(finder, spike.title, spike.day)
    if not own:
        last = f" The last edit before was on {long_date(before[0].timestamp.date())}." if before else ""
        yield Clue("edits", f"The page was not edited that day.{last}", "absent")
        return
    editors = {edit.user for edit in own}
    by = f"{'at least ' * ('' in editors)}{counted(max(1, len(editors - {''})), 'editor')}"
    sizes = [before[0].size if before else 0, *(edit.size for edit in own)]
    finding = f"The page had {counted(len(own), 'edit')} by {by} that day ({sizes[-1] - sizes[0]:+,} bytes)"
    if before:
        span = counted((spike.day - before[-1].timestamp.date()).days, "day")
        finding += f". The {counted(len(before), 'edit')} before took {span}"
    else:
        finding += f", and was created at {own[0].timestamp:%H:%M} UTC"
    hour, most = Counter(edit.timestamp.hour for edit in own).most_common(1)[0]
    busiest = f" Editing was busiest in the hour from {hour:02}:00 UTC, with {most:,}." * (most > 2)
    yield Clue("edits", f"{finding}.{busiest}")
    yield _summaries(own, [after - size for size, after in itertools.pairwise(sizes)])


def _summaries(own: Sequence[Revision], added: Sequence[int]) -> Clue:
    """Quote the first summary and those of the largest additions, and name the sections that were edited most."""
    worded: dict[str, int] = {}
    for place, edit in enumerate(own):
        if words := _quote(_SECTION.sub("", edit.comment), _LONGEST_SUMMARY):
            worded.setdefault(words, place)
    first, *later = [*worded] or [""]
    chosen = {first, *sorted(later, key=lambda words: -added[worded[words]])[: _SUMMARIES - 1]}
    names = (_quote(name, _LONGEST_SUMMARY) for edit in own for name in _SECTION.findall(edit.comment)[:1])
    sections = [f"{name} ({count:,})" for name, count in Counter(filter(None, names)).most_common(_SECTIONS)]
    said = [f"{words} ({own[place].timestamp:%H:%M})" for words, place in worded.items() if words in chosen]
    parts = [f"Editors wrote, unchecked and at these UTC times: {'; '.join(said)}."] * bool(said)
    parts += [f"The sections edited most were {joined(sections)}."] * bool(sections)
    return Clue("summaries", " ".join(parts)) if parts else Clue("summaries", "No edit shows a summary.", "absent")


def current_events(spike: Spike, finder: OnlineFinder) -> Iterator[Clue]:
    """Quote the items of Current events that link to the page, on the day and just before it."""
    if spike.wiki.project != _ENGLISH:
        yield Clue("current_events", "Only English Wikipedia's Current events can be read.", "unknown")
        return
    days = [spike.day - timedelta(back) for back in range(_NEWS_DAYS)]
    titles = {day: f"Portal:Current_events/{_year_first(day)}" for day in days}
    pages, names = written_pages(finder, list(titles.values())), _names(spike, finder)
    read = [day for day in days if titles[day] in pages]
    items = [(day, item) for day in read for item in _items(pages[titles[day]].revisions[0].text, names)]
    if items:
        shown = " ".join(f"{long_date(day)}: {item}" for day, item in items[:_ITEMS])
        yield Clue("current_events", f"Current events links to it in {counted(len(items), 'item')}. {shown}")
    elif spike.day in read:
        dates = joined([long_date(day) for day in reversed(read)])
        yield Clue("current_events", f"Current events does not link to it on {dates}.", "absent")
    else:
        yield Clue("current_events", f"Current events has no page for {long_date(spike.day)}.", "unknown")


def main_page(spike: Spike, finder: OnlineFinder) -> Iterator[Clue]:
    """Tell whether the page was the day's featured article, or linked from a saved copy of the main page."""
    if spike.wiki.project != _ENGLISH:
        yield Clue("main_page", "Only English Wikipedia's archive of its main page can be read.", "unknown")
        return
    number, month, year = long_date(spike.day).split()
    featured = f"Template:TFA_title/{month}_{number},_{year}"
    copies = [f"Wikipedia:Main_Page_history/{_year_first(spike.day)}{suffix}" for suffix in ("", "b")]
    pages, names = written_pages(finder, [featured, *copies], links=True), _names(spike, finder)
    saved = [pages[title] for title in copies if title in pages]
    linking = [page for page in saved if any(link.title in names for link in page.links)]
    if featured in pages and _spelled(pages[featured].revisions[0].text) in names:
        yield Clue("main_page", "It was that day's featured article on the main page.")
    elif linking:
        item = next((item for page in linking for item in _items(page.revisions[0].text, names)), None)
        yield Clue("main_page", f"A saved copy of that day's main page links to it{f': {item}' if item else '.'}")
    elif saved:
        finding = "No saved copy of that day's main page links to it, though a copy can miss a short appearance."
        yield Clue("main_page", finding, "absent")
    else:
        yield Clue("main_page", "No copy of that day's main page was saved.", "unknown")


def _names(spike: Spike, finder: OnlineFinder) -> set[str]:
    return {spike.title, *(link.title for link in finder.pages[spike.title].redirects)}


def _year_first(day: date) -> str:
    return "_".join(reversed(long_date(day).split()))


def _spelled(link: str) -> str:
    """Give the title that a link's target means on English Wikipedia."""
    title = "_".join(link.partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


def _items(wikitext: str, names: Collection[str]) -> list[str]:
    """Quote the list items that link to any of the titles. One that heads a deeper list stands for its first item."""
    lines = [line.strip() for line in wikitext.splitlines()]
    depths = [len(line) - len(line.lstrip("*")) for line in lines]
    found = []
    for place, line in enumerate(lines):
        links = mwparserfromhell.parse(line).filter_wikilinks() if depths[place] else ()
        if any(_spelled(str(link.title)) in names for link in links):
            while place + 1 < len(lines) and depths[place + 1] > depths[place]:
                place += 1
            found.append(_quote(lines[place].lstrip("*"), _LONGEST_ITEM))
    return list(dict.fromkeys(filter(None, found)))


def _quote(wikitext: str, longest: int) -> str:
    """Put an editor's words in quotation marks, as one short line of plain text. It is empty if there are none."""
    letters = (
        " "
        if unicodedata.category(letter) in ("Cc", "Cs") or unicodedata.bidirectional(letter) in _DIRECTIONS
        else letter
        for letter in mwparserfromhell.parse(wikitext).strip_code()
    )
    # Inner quotation marks are changed, so that the words cannot seem to end early.
    text = " ".join("".join(letters).replace("“", "‘").replace("”", "’").split())
    return text and f"“{textwrap.wrap(text, longest)[0]}{'…' * (len(text) > longest)}”"
