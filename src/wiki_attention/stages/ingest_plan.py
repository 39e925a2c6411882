"""Which view files a range of days still needs."""

import itertools
from dataclasses import dataclass, field
from datetime import date

from wiki_attention.base.dates import Month, days_between
from wiki_attention.sources.source import Source, describe
from wiki_attention.sources.view_files import ViewDump, cheapest_dumps, find_dump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import FIRST_DAYS, ViewStore


@dataclass
class IngestPlan:
    dumps: list[ViewDump] = field(default_factory=list)
    absent: dict[str, list[date]] = field(default_factory=dict)  # By agent: days in no file of the source.


def plan_ingest(source: Source, store: ViewStore, first: date, last: date) -> IngestPlan:
    plan = IngestPlan()
    for agent in store.agents:
        stored = {day: file for file in store.agent_files(agent) for day in file.days}
        start = max(first, FIRST_DAYS[agent]) if len(store.agents) > 1 else first
        for _, group in itertools.groupby(days_between(start, last), Month.of):
            days = list(group)
            unread = [day for day in days if day not in stored]
            dumps = cheapest_dumps(source, agent, unread) if unread else []
            covered = {day for dump in dumps for day in dump.days}
            for file in dict.fromkeys(stored[day] for day in days if day in stored and day not in covered):
                dumps += filter(None, [reissued(source, file)])
            plan.dumps += dumps
            plan.absent.setdefault(agent, []).extend(day for day in unread if day not in covered)
    plan.dumps.sort(key=lambda dump: (dump.days[0], dump.agent))
    return plan


def reissued(source: Source, file: ViewFile) -> ViewDump | None:
    """The source's file, if it is no longer the one that was read. One that is gone changes nothing."""
    if file.info.hours is not None:
        return None
    dump = find_dump(source, file.info.agent, Month.of(file.days[0]) if len(file.days) > 1 else file.days[0])
    return dump if dump and [describe(dump.file)] != file.info.inputs else None
