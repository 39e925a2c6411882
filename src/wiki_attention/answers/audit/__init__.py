"""Check how sound the themes are."""

from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from wiki_attention.answers.audit.agreement import Agreement, HeldOutAgreement
from wiki_attention.answers.audit.sections import Audit
from wiki_attention.base.arguments import Names
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_audit
from wiki_attention.base.options import Option
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.fold.reading import window_totals
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.labels import Labels

SECTIONS = (
    "coverage",
    "ties",
    "themes",
    "dead_seeds",
    "unknown_titles",
    "pages",
    "doubtful",
    "to_label",
    "depth",
    "rules",
)
LABEL_SECTIONS = ("agreement", "disagreements")
_WALK_SECTIONS = ("ties", "depth")  # Where the model picks the themes, these are given only if asked for.

_SCHEMA = pa.schema(
    dict.fromkeys(("section", "theme", "item"), pa.string())
    | dict.fromkeys(("articles", "article_share", "views", "share"), pa.float64())
    | {"note": pa.string()}
)


def audit(
    wiki: StoredWiki,
    start: Start = None,
    end: End = None,
    *,
    labels: Annotated[Any, Option("A table of titles and themes to compare with.", is_file=True)] = None,
    pages: Annotated[int, Option("Pages listed per theme.", flag="-n", least=1)] = 5,
    sections: Annotated[
        Names, Option("Only this section; repeatable.", flag="--section", choices=SECTIONS + LABEL_SECTIONS, many=True)
    ] = (),
) -> Answer:
    """Check how sound the themes are, over the complete days of a range.

    It shows coverage, dead seeds, top pages, articles to check or label, agreement, and the effect of each rule.
    """
    workspace, days = wiki.workspace, range_days(wiki, start, end)
    is_learnt = workspace.weights.method == "examples"
    possible = SECTIONS + LABEL_SECTIONS * (labels is not None or is_learnt)
    for name in set(sections).difference(possible):
        raise UsageError(f"the section {name!r} needs a file of labels")
    table = None if labels is None else Labels(Path(labels) if isinstance(labels, str) else labels)
    complete = require_days(wiki, days)
    memory_for_audit(workspace.snapshot.info.inputs, len(workspace.weights.article_weights)).require(
        workspace.resources
    )

    general = Audit(workspace, window_totals(workspace, complete), pages)
    agreement = Agreement(workspace, general, table) if table else is_learnt and HeldOutAgreement(workspace, general)
    sections = sections or [name for name in possible if not (is_learnt and name in _WALK_SECTIONS)]
    wanted, rows = [name for name in possible if name in sections], []
    with workspace.reporter.task("Auditing", len(wanted)) as advance:
        for name in wanted:
            findings = getattr(general if name in SECTIONS else agreement, name)()
            rows += [{"section": name, **finding._asdict()} for finding in findings]
            advance(1)
    return Answer(pa.Table.from_pylist(rows, _SCHEMA), days, about="themes", warnings=workspace.weights.warnings)
