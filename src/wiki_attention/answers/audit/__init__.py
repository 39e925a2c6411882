"""An audit's sections as one table."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from wiki_attention.answers.audit.agreement import Agreement, HeldOutAgreement
from wiki_attention.answers.audit.sections import Audit
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_audit
from wiki_attention.counts.articles.reading import window_totals
from wiki_attention.counts.days import range_days, report_caveats, require_days
from wiki_attention.themes.labels import Labels
from wiki_attention.workspace import Workspace

SECTIONS = ("coverage", "ties", "themes", "dead_seeds", "unknown_titles", "pages", "doubtful", "depth", "rules")
LABEL_SECTIONS = ("agreement", "disagreements")
_WALK_SECTIONS = ("ties", "depth")  # Where the model picks the themes, these are given only if asked for.

_SCHEMA = pa.schema(
    dict.fromkeys(("section", "theme", "item"), pa.string())
    | dict.fromkeys(("articles", "article_share", "views", "share"), pa.float64())
    | {"note": pa.string()}
)


def audit(
    workspace: Workspace,
    start: DateLike | None,
    end: DateLike | None,
    labels: Path | None,
    pages: int,
    sections: Sequence[str],
) -> pa.Table:
    """Audit the themes over the complete days of a range. No `sections` stands for all that apply."""
    days = range_days(workspace, start, end)
    is_learnt = workspace.weights.method == "examples"
    possible = SECTIONS + LABEL_SECTIONS * (labels is not None or is_learnt)
    for name in set(sections).difference(possible):
        cause = "needs a file of labels" if name in LABEL_SECTIONS else f"is not one of {', '.join(possible)}"
        raise UsageError(f"the section {name!r} {cause}")
    table = Labels(labels) if labels else None
    complete = require_days(workspace, days)
    memory_for_audit(workspace.snapshot.info.inputs, len(workspace.weights.article_weights)).require(
        workspace.resources
    )
    report_caveats(workspace, days)
    for warning in workspace.weights.warnings:
        workspace.reporter.warn(warning)

    general = Audit(workspace, window_totals(workspace, complete), pages)
    agreement = Agreement(workspace, general, table) if table else is_learnt and HeldOutAgreement(workspace, general)
    sections = sections or [name for name in possible if not (is_learnt and name in _WALK_SECTIONS)]
    wanted, rows = [name for name in possible if name in sections], []
    with workspace.reporter.task("Auditing", len(wanted)) as advance:
        for name in wanted:
            findings = getattr(general if name in SECTIONS else agreement, name)()
            rows += [{"section": name, **finding._asdict()} for finding in findings]
            advance(1)
    return pa.Table.from_pylist(rows, _SCHEMA)
