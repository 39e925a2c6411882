"""The ledger over all stored days, and how the numbers were made."""

from wiki_attention.base.dates import months_between, parse_date
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.publish.provenance import provenance
from wiki_attention.series.sums import LEDGER_COLUMNS, SeriesStore
from wiki_attention.statistics.baselines import RULE
from wiki_attention.store.view_file import OUTDATED_DAYS_CAVEAT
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
    """Say how the numbers were made. A site is public, so this names no folder or address of its maker's."""
    facts = provenance(workspace)
    snapshot, access = parse_date(facts["snapshot_date"]), facts["filters"]["access"]
    agents, by_title = ", ".join(facts["filters"]["agent"]), facts["matched_by_title"]
    days, outdated = workspace.views.days, facts["outdated_days"]
    new_views = sum(map(workspace.snapshot.views_of_new_articles, months_between(days[0], days[-1])))
    lines = {
        "Categories": f"As on {snapshot.day} {snapshot:%b %Y}, applied to every day",
        "Newer articles": new_views and f"{new_views:,} views, counted under Other",
        "Themes": f"{facts['theme_file']}, hash {facts['theme_file_hash'][:12]}",
        "Method": _method(facts["theme_method"]),
        "Traffic": f"Agent: {agents}. Access: {access if access == 'all' else ', '.join(access)}",
        "Normal level": RULE.capitalize(),
        "Inputs": f"{len(facts['inputs']):,} files, with {facts['malformed_rows']:,} malformed rows",
        "Without page ids": by_title and f"{len(by_title)} months, matched by title",
        "Outdated days": outdated and f"{outdated}. {OUTDATED_DAYS_CAVEAT}",
        "Version": f"wiki-attention {facts['version']}",
    }
    return {name: text for name, text in lines.items() if text}


def _method(record: Payload) -> str:
    if record["method"] == "walk":
        return "Each article goes to the seeds nearest to its categories"
    sentences = [f"A model learned from {record['examples']:,} example articles."]
    if agreement := record["agreement"]:
        sentences.append(f"It agrees with {agreement['by_articles']:.0%} of {agreement['held_out']:,} held-out ones.")
    return " ".join(filter(None, [*sentences, record["definitions"]]))
