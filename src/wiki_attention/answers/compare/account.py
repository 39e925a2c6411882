"""What the reader of a comparison is told, in notes and in the record."""

from typing import Any, Literal

import pyarrow as pa

from wiki_attention.answers.compare.study import Study
from wiki_attention.answers.compare.windows import Windows
from wiki_attention.base.wording import counted
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.days import describe_span
from wiki_attention.statistics.effects import LEAST_DAYS
from wiki_attention.statistics.intervals import INTERVAL_METHOD


class Account:
    """Gathers an answer's sentences and facts as its columns are added."""

    def __init__(self, windows: Windows, method: list[str], control: str | None = None) -> None:
        self.method, self._days = method, windows.touched
        self.notes = ["Mean views a day. Earlier: {}. Recent: {}.".format(*map(describe_span, windows.days))]
        self._warnings: list[str] = []
        self._facts: dict[str, Any] = {"periods": _periods(windows), "control": control}
        self._plots: dict[str, list[Any]] = {}
        unused = len(windows.earlier_asked + windows.recent_asked) - len(windows.earlier + windows.recent)
        if windows.by_week and unused:
            self.notes.append(f"Outside whole weeks of complete days, and so left out: {counted(unused, 'day')}.")

    def add_study(self, study: Study) -> None:
        self.notes.append(study.note)
        if min(map(len, study.windows.days)) < LEAST_DAYS:
            self._warnings.append(f"there is no interval, as that needs {LEAST_DAYS} complete days in each period")
        else:
            self.method.append(INTERVAL_METHOD)
        if study.windows.by_week:
            self._facts["boundary"], self._plots["weeks"] = study.boundary, study.weeks()

    def add_placebo(self, windows: Windows) -> None:
        self._days |= windows.touched
        self._facts["placebo_periods"] = _periods(windows)
        self.method.append("As a placebo, we did the same for {1} against {0}.".format(*windows.spans))
        self.notes.append(
            "`placebo` is the same for {1} against {0}, before the event. If its interval excludes 1, the control is a "
            "poor one.".format(*map(describe_span, windows.days))
        )

    def answer(self, table: pa.Table, about: Literal["pages", "themes"]) -> Answer:
        days = sorted(self._days)
        return Answer(table, days, about, self.method, self.notes, self._warnings, facts=self._facts, plots=self._plots)


def _periods(windows: Windows) -> list[dict[str, Any]]:
    return [{"first": days[0], "last": days[-1], "count": len(days)} for days in windows.days]
