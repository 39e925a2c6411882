"""The stories and movers of a day, week or month, as Markdown that can be posted unchanged."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import PathLike, at_least
from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import output_file
from wiki_attention.base.dates import Month, Period, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.retry import retry_if_store_changes
from wiki_attention.base.wikis import site_url
from wiki_attention.base.wording import joined, long_date
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.caveats import GAPS, breaks_met, report_caveats
from wiki_attention.counts.days import period_days
from wiki_attention.counts.movers import movers
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.baselines import LEAST_DAYS, RULE, WEEKS
from wiki_attention.store.protected import check_outputs
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.story import Story
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.workspace import Workspace

_OTHER_PAGES = 4
_SPARE_MOVERS = 30  # Looked at besides those asked for, since bots are dropped.
# Besides Markdown's own marks, those that forums and chat programs take for mentions, formulas or HTML.
_MARKS = re.compile(r"[\\`*_\[\]<>|~&#$@^{}]")


def digest(workspace: Workspace, period: Period, *, n: int, out: PathLike | None) -> str:
    """Give the digest of a period, and write it to `out` if that is named."""
    at_least(1, n=n)
    if out:
        check_outputs(workspace.config, [Path(out)])
    text = retry_if_store_changes(lambda: _Digest(StoredWiki(workspace.reopened()), period, n).text())
    if out:
        with output_file(Path(out)) as file:
            file.write(text.encode())
    return text


class _Digest:
    def __init__(self, wiki: StoredWiki, period: Period, count: int) -> None:
        self._wiki, workspace, days = wiki, wiki.workspace, period_days(wiki, period)
        self._workspace, self._days, self._count, self._before = workspace, days, count, _period_before(days)
        self._recent = workspace.views.with_status(DayStatus.COMPLETE, days)
        self._earlier = workspace.views.with_status(DayStatus.COMPLETE, self._before)
        if not self._recent:
            stored = workspace.views.days
            raise UsageError(
                f"no complete day is stored in {describe_days(days)}; the store spans {stored[0]} to {stored[-1]}. "
                f"Read them with `wiki-attention run --start {min(self._before[0], days[0] - timedelta(weeks=WEEKS))} "
                f"--end {days[-1]}`, or ask for `digest latest`."
            )
        self._themes, self._bots = ThemeDays(workspace), list[str]()
        self._span = Answer(pa.table({}), days, windows=[[*self._before, *days]])

    def text(self) -> str:
        text = "\n".join(self._lines()) + "\n"
        report_caveats(self._wiki, self._span)
        return text

    def _lines(self) -> Iterator[str]:
        config = self._workspace.config
        yield f"# What was read on {config.project}: {_name(self._days)}\n"
        if self._workspace.is_synthetic:
            yield "**This data is synthetic, and says nothing about Wikipedia.**\n"
        yield from self._gaps(self._days, "These days are {}, and left out: {}.\n")
        yield "## Stories\n"
        stories, left_out = self._wiki.stories(self._days).select(self._count, self._days[0], self._days[-1])
        self._bots += [title for title, *_ in left_out]
        yield from (f"{rank}. {self._story(story)}" for rank, story in enumerate(stories, 1))
        if not stories:
            is_early = self._themes.complete[: (self._recent[-1] - self._themes.days[0]).days].sum() < LEAST_DAYS
            yield f"Stories need {LEAST_DAYS} earlier days to compare with." if is_early else "Nothing stood out."
        yield "\n## Movers\n"
        if self._earlier:
            yield from self._movers()
        else:
            yield f"There is nothing to compare with: no complete day of {_name(self._before)} is stored.\n"
        yield "## About these numbers\n"
        yield (
            f"A story's extra views are those in this period above each page's baseline: {RULE} it rose. "
            "Days are in UTC. Redirects are counted with their articles.\n"
        )
        if self._bots:
            named = joined(list(map(self._link, dict.fromkeys(self._bots))))
            yield f"Left out of the stories and the lists of pages as likely bot traffic: {named}.\n"
        crossed = (known for known, is_crossed in breaks_met(self._wiki, self._span).items() if is_crossed)
        yield from (f"A break in the series, {known}\n" for known in crossed)
        yield (
            "Source: [Wikimedia's pageview dumps](https://dumps.wikimedia.org/other/pageview_complete/) "
            f"(agent: {', '.join(self._workspace.views.agents)}), summed by wiki-attention."
        )

    def _gaps(self, days: list[date], sentence: str) -> Iterator[str]:
        for status in GAPS:
            if found := self._workspace.views.with_status(status, days):
                yield sentence.format(status, describe_days(found))

    def _story(self, story: Story) -> str:
        first, last = self._days[0], self._days[-1]
        extra = sum(excess for day, excess in story.daily_excess.items() if first <= day <= last)
        themes = ", ".join(_text(theme) for theme in story.themes if theme != OTHER)
        if story.title:
            about = story.lead and story.lead.description
            head = f"**{self._link(story.title)}**" + (f", {_text(about)}" if about else "")
        else:
            head = "**A broad rise that no page leads**"
        words = head + (f" ({themes})" if themes else "") + f": {extra:,.0f} extra views."
        if first < last or story.start < first:
            peaked = f", and peaked on {long_date(story.peak)}" if story.start < story.peak <= last else ""
            words += f" It began on {long_date(story.start)}{peaked}."
        others = [self._link(page.title) for page in story.pages if page.title != story.title]
        if len(others) > _OTHER_PAGES:
            others[_OTHER_PAGES:] = [f"{len(others) - _OTHER_PAGES:,} more"]
        return words + (f" With {joined(others)}." if others else "")

    def _movers(self) -> Iterator[str]:
        windows = self._earlier, self._recent
        unit = "Views" if len(self._days) == 1 else "Mean views a day"
        yield f"{unit}, against {_name(self._before)}.\n"
        yield from self._gaps(self._before, "Of those days, these are {}, and left out: {}.\n")
        for heading in ("Rising", "Falling"):
            found = movers(self._wiki, *windows, self._count + _SPARE_MOVERS, falling=heading == "Falling")
            titles, is_flagged = found.pages.titles.to_pylist(), found.flags.is_valid().to_numpy(zero_copy_only=False)
            kept = np.flatnonzero(~is_flagged)[: self._count]
            passed = is_flagged[: kept[-1] if len(kept) == self._count else None]
            self._bots += [titles[row] for row in np.flatnonzero(passed)]
            yield from _table(
                heading, [self._link(titles[row]) for row in kept], found.earlier[kept], found.recent[kept]
            )
        views, start = self._themes.residuals.views, self._themes.days[0]
        before, after = (views[[(day - start).days for day in days]].mean(axis=0) for days in windows)
        order = np.argsort(-np.abs(after - before), kind="stable")[: self._count]
        order = order[(before + after)[order] > 0]
        yield from _table("Theme", [_text(self._themes.themes[at]) for at in order], before[order], after[order])

    def _link(self, title: str) -> str:
        return f"[{_text(title)}]({site_url(self._workspace.config.project)}/wiki/{quote(title, safe='/:,')})"


def _period_before(days: list[date]) -> list[date]:
    """Give the days to compare with: the month before a month, else the same weekdays just before."""
    if days == Month.of(days[0]).days:
        return Month.of(days[0] - timedelta(1)).days
    return [day - timedelta(weeks=-(-len(days) // 7)) for day in days]


def _name(days: list[date]) -> str:
    if days == Month.of(days[0]).days:
        return f"{days[0]:%B %Y}"
    return f"{days[0]:%A} {long_date(days[0])}" if len(days) == 1 else f"{long_date(days[0])} to {long_date(days[-1])}"


def _text(title: str) -> str:
    """Spell a title with spaces, and so that Markdown shows every character as it is."""
    return _MARKS.sub(r"\\\g<0>", " ".join(title.replace("_", " ").split()))


def _table(heading: str, names: Sequence[str], before: Array, after: Array) -> Iterator[str]:
    if names:
        yield f"| {heading} | Before | Now | Change |\n|---|---:|---:|---:|"
        for name, old, new in zip(names, before.round().tolist(), after.round().tolist(), strict=True):
            yield f"| {name} | {old:,.0f} | {new:,.0f} | {new - old:+,.0f} |"
        yield ""
