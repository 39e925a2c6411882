"""What the reader of an answer must be told of its days: gaps, and breaks in the counting."""

from wiki_attention.base.dates import describe_many_days
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.breaks import Break, breaks_of
from wiki_attention.store.views import DayStatus

GAPS = (DayStatus.MISSING, DayStatus.PARTIAL)


def report_caveats(wiki: Wiki, answer: Answer) -> None:
    """Pass on an answer's own notes and warnings, with those of its days."""
    reporter, whose = wiki.reporter, f" of {wiki.project}" * wiki.is_one_of_several
    for status in GAPS if answer.days else ():
        if found := wiki.views.with_status(status, answer.days):
            is_counted = answer.counts_partial_days and status == DayStatus.PARTIAL
            fate = "counted as far as they go" if is_counted else "left out"
            reporter.warn(f"{status} days{whose}, {fate}: {describe_many_days(found)}")
    if answer.days:
        wiki.report(answer.days)
    for entry, is_crossed in breaks_met(wiki, answer).items():
        if is_crossed:
            reporter.warn_once(f"a break in the series, {entry}")
    for note in answer.notes:
        reporter.note(note)
    for warning in answer.warnings:
        reporter.warn(warning)


def breaks_met(wiki: Wiki, answer: Answer) -> dict[Break, bool]:
    """Give the breaks that an answer's days cross or lie in, and for each whether they cross it."""
    met, windows = {}, answer.windows or [answer.days]
    for entry in breaks_of(wiki.traits(answer.days)) if answer.days else ():
        is_crossed = any(map(entry.is_crossed_by, windows))
        if is_crossed or (entry.end and any(map(entry.days_within, windows))):
            met[entry] = is_crossed
    return met
