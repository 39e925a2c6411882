"""The clues that a wiki's daily counts give."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pyarrow as pa

from wiki_attention.base.wording import counted, joined, long_date, on_days
from wiki_attention.clues.clue import Clue, named, or_unknown, percent, times
from wiki_attention.clues.recurrence import recurs, returns
from wiki_attention.clues.spike import Spike
from wiki_attention.clues.story import story_clues
from wiki_attention.counts.wiki import Wiki, wiki_split
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.statistics.baselines import LEAST_DAYS
from wiki_attention.statistics.rises import JUMP, raised_level
from wiki_attention.store.view_file import BUSY_VIEWS
from wiki_attention.store.views import DayStatus

_NEAR = 7  # Days on each side in which a larger rise is pointed out.
_DEVICE_GAP = 0.15  # Between the page's share of desktop views and the wiki's.


def count_clues(spike: Spike, stories_from: Wiki | None = None) -> list[Clue]:
    """Give every clue that the counts can, in any state. The story may come from another source of the same wiki."""
    if not spike.is_counted:
        return [_no_count(spike), recurs(spike)]
    earlier = recurs(spike)
    return [
        _size(spike),
        *_past(spike),
        *_course(spike),
        earlier,
        *([] if earlier.state == "holds" else [*_anniversary(spike), returns(spike)]),
        *or_unknown("story", story_clues(spike, stories_from or spike.wiki)),
        _redirect(spike),
        _device(spike),
        _bots(spike),
    ]


def _no_count(spike: Spike) -> Clue:
    if spike.wiki.views.status(spike.day) == DayStatus.MISSING:
        reason = spike.wiki.lack(str(spike.day), spike.day).rstrip(".")
    else:
        reason = f"its counts begin on {long_date(spike.created)}"
    return Clue("size", f"{named(spike.title)} has no count on {long_date(spike.day)}: {reason}.")


def _size(spike: Spike) -> Clue:
    views, normal = int(spike.views[spike.at]), spike.baseline[spike.at]
    had = f"{named(spike.title)} had {counted(views, 'view')} on {long_date(spike.day)}"
    if spike.wiki.views.status(spike.day) == DayStatus.PARTIAL:
        return Clue("size", f"{had}. The day is counted only in part, so it is not set against normal.")
    if np.isnan(normal):
        new = f" Its counts begin on {long_date(spike.created)}." if spike.created > spike.days[0] else ""
        return Clue("size", f"{had}.{new} It has no normal level, which needs {LEAST_DAYS} complete days before.")
    against = f"{times(views / normal)} its normal {normal:,.0f}" if normal else "where it normally has none"
    if spike.rose[spike.at]:
        verdict = " That is a modest rise, though well beyond its usual swings." * bool(views < raised_level(normal))
    else:
        # A restless page can double without passing the test of a rise, and that is no ordinary day either.
        is_ordinary = np.isfinite(spike.z[spike.at]) and views < JUMP * max(normal, 1)
        verdict = " That is no unusual rise for this page." * bool(is_ordinary)
    return Clue("size", f"{had}, {against}.{verdict}")


def _past(spike: Spike) -> Iterator[Clue]:
    """Rank the day among those before its rise, whose own earlier days would pass for another occasion."""
    if not (views := spike.views[spike.at]):
        return
    start = spike.rise[0] if spike.rose[spike.at] else spike.at
    before = np.nan_to_num(spike.views[:start], nan=-1)
    if not len(known := np.flatnonzero(before >= 0)):
        yield Clue("past", "The counts have no earlier day of the page.", "unknown")
        return
    span = (
        f"Before {'that day' if start == spike.at else 'this rise'}, in counts from {long_date(spike.days[known[0]])}"
    )
    best, higher = int(before.argmax()), np.flatnonzero(before >= views)
    record = f"{long_date(spike.days[best])}, with {counted(int(before[best]), 'view')}"
    if not len(higher):
        yield Clue("past", f"{span}, it never had as many. Its busiest day was {record}.")
    elif len(higher) == 1:
        yield Clue("past", f"{span}, it had as many only on {record}.")
    else:
        latest = (
            "The busiest was also the latest,"
            if best == higher[-1]
            else (f"The latest was {long_date(spike.days[higher[-1]])}, and the busiest")
        )
        yield Clue("past", f"{span}, it had as many on {len(higher):,} of {len(known):,} days. {latest} {record}.")


def _course(spike: Spike) -> Iterator[Clue]:
    """Say when the rise began and peaked, since its cause may lie on another day."""
    at, views, days = spike.at, spike.views, spike.days
    if not spike.rose[at]:
        first = max(0, at - _NEAR)
        near = first + np.flatnonzero(spike.rose[first : at + _NEAR + 1])
        if len(near) and views[peak := near[views[near].argmax()]] > views[at]:
            yield Clue("course", f"The page rose on {long_date(days[peak])}, to {counted(int(views[peak]), 'view')}.")
        return
    first, last = spike.rise
    peak, year = first + int(views[first : last + 1].argmax()), spike.day.year
    finding = f"The rise began {'that day' if first == at else on_days(days[first], days[first], year)}"
    if peak != at:
        finding += f", and was highest {on_days(days[peak], days[peak], year)} with {counted(int(views[peak]), 'view')}"
    around = [
        f"{counted(int(views[place]), 'view')} {on_days(days[place], days[place], year)}"
        for place in (at - 1, at + 1)
        if 0 <= place < len(days) and place != peak and not np.isnan(views[place])
    ]
    yield Clue("course", f"{finding}.{f' The page had {joined(around)}.' if around else ''}")


def _anniversary(spike: Spike) -> Iterator[Clue]:
    """Tell if the page's busiest earlier day was whole years before. News may peak on the day after its date."""
    if not spike.at or not spike.rose[spike.at]:
        return
    best = int(np.nan_to_num(spike.views[: spike.at]).argmax())
    then = spike.days[best]
    for day in (then, then - timedelta(1)):
        if (day.month, day.day) == (spike.day.month, spike.day.day) and day.year < spike.day.year and spike.rose[best]:
            when = f"{'a day short of ' * (day != then)}{counted(spike.day.year - day.year, 'year')} earlier"
            yield Clue("anniversary", f"Its busiest day until then was {when}, on {long_date(then)}.")


def _redirect(spike: Spike) -> Clue:
    """Name another title that had most of the views."""
    if not spike.page_id:
        return Clue("redirect", "Only a snapshot or --online tells a page's redirects.", "unknown")
    (logged, counts), total, by_title = spike.counts.main_titles(spike.day), spike.views[spike.at], Counter[str]()
    titles = namespaces_of(spike.wiki.project).capitalise(pa.array(logged, pa.string()))
    for title, views in zip(titles.to_pylist(), counts.tolist(), strict=True):
        by_title[title] += views
    for title, views in by_title.most_common(1):
        if title != spike.title and views > total / 2:
            finding = f"{percent(views / total)} of its views came through {named(title)}, a redirect or former title."
            return Clue("redirect", finding[0].upper() + finding[1:])
    if by_title.total() < total / 2:
        return Clue(
            "redirect", "Its titles were too little read for a quick answer; see `views --split title`.", "unknown"
        )
    return Clue("redirect", "No redirect had most of its views.", "absent")


def _device(spike: Spike) -> Clue:
    total, desktop = wiki_split(spike.wiki.views, [spike.day])[:, 0]
    if not 0 < desktop < total:
        return Clue("device", "That day's counts are of one kind of device only.", "unknown")
    share = spike.counts.desktop_shares([spike.day], spike.views[[spike.at]])[0].as_py()
    if share is None:
        return Clue("device", f"Devices are known only for titles with {BUSY_VIEWS} views on the day.", "unknown")
    usual = desktop / total
    kind, own, of_wiki = ("Desktops", share, usual) if share > usual else ("Mobile devices", 1 - share, 1 - usual)
    finding = f"{kind} gave {percent(own)} of its views, against {percent(of_wiki)} of the whole wiki's."
    return Clue("device", finding, "holds" if own - of_wiki >= _DEVICE_GAP else "absent")


def _bots(spike: Spike) -> Clue:
    if spike.wiki.views.status(spike.day) != DayStatus.COMPLETE:
        return Clue("bots", "The verdict on bots needs a complete day.", "unknown")
    if flag := spike.counts.flags([spike.day], spike.views[[spike.at]])[0].as_py():
        return Clue("bots", f"The day is flagged as {flag}.", method=[spike.counts.bot_method])
    return Clue("bots", "The day is not flagged as automated traffic.", "absent", [spike.counts.bot_method])
