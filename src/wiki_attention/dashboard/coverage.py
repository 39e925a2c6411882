"""The ledger over all stored days, and how the numbers were made."""

from wiki_attention.base.dates import parse_date
from wiki_attention.counts.baselines import RULE
from wiki_attention.counts.series import LEDGER_COLUMNS, SeriesStore
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.publish.provenance import provenance
from wiki_attention.workspace import Workspace


def coverage(workspace: Workspace) -> Payload:
    total, *buckets = SeriesStore(workspace).read(workspace.views.days).ledger.sum(axis=0).tolist()
    return {
        "total": total,
        "buckets": [
            {"name": name, "views": views, "share": views / max(1, total)}
            for name, views in zip(LEDGER_COLUMNS[1:], buckets, strict=True)
        ],
        "provenance": [*_facts(workspace).items()],
    }


def _facts(workspace: Workspace) -> dict[str, str]:
    """A site is public, so these name no folder or address of its maker's."""
    facts = provenance(workspace)
    snapshot, access = parse_date(facts["snapshot_date"]), facts["filters"]["access"]
    agents, by_title = ", ".join(facts["filters"]["agent"]), facts["matched_by_title"]
    return {
        "Categories": f"As on {snapshot.day} {snapshot:%b %Y}, applied to every day",
        "Themes": f"{facts['theme_file']}, hash {facts['theme_file_hash'][:12]}",
        "Traffic": f"Agent: {agents}. Access: {access if access == 'all' else ', '.join(access)}",
        "Normal level": RULE.capitalize(),
        "Inputs": f"{len(facts['inputs']):,} files, with {facts['malformed_rows']:,} malformed rows",
        **({"Without page ids": f"{len(by_title)} months, matched by title"} if by_title else {}),
        "Version": f"wiki-attention {facts['version']}",
    }
