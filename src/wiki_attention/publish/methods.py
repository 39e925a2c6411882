"""The methods paragraph of a paper, written from a provenance record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import RULE
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.counts.effects import LEVEL
from wiki_attention.publish.provenance import Record, range_provenance
from wiki_attention.publish.question import RECORD_ENDING, described, record_path
from wiki_attention.publish.wording import access_methods, agents, counted, date_span, joined, long_date, wiki_name
from wiki_attention.themes.theme_file import BUILT_IN
from wiki_attention.workspace import Workspace

_DATA_SETS = ("pageview_complete", "pagecounts", "pageviews")  # As the paths of inputs name them.
_PAGE_COMMANDS = ("views", "decay", "totals")
_LONGEST_LIST = 200


def methods(workspace: Workspace, start: DateLike | None, end: DateLike | None, of: Any) -> str:
    """Answer `Project.methods`."""
    if of is None:
        require_days(workspace, range_days(workspace, start, end), partial=True)
        return paragraph(range_provenance(workspace, start, end))
    if start or end:
        raise UsageError("an answer has its own dates; give either that, or a start and end")
    if not isinstance(of, str | Path):
        if "provenance" not in getattr(of, "attrs", ()):
            raise UsageError("`of` must be a file, or a data frame as an answer gave it, with `attrs['provenance']`")
        return paragraph(of.attrs["provenance"])
    return _of_file(Path(of), workspace)


def _of_file(path: Path, workspace: Workspace) -> str:
    source = path if path.name.endswith("provenance.json") else record_path(path)
    if not source.is_file():
        raise UsageError(f"{source} does not exist. `--out` and `--chart` write a {RECORD_ENDING} beside their file.")
    try:
        record = json.loads(source.read_bytes())
        text, written = paragraph(record), record.get("table") or record.get("chart") or {}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UsageError(f"{source} is damaged, or from an earlier release; ask its question again") from None
    if source != path and written.get("sha256") != described(path).get("sha256"):
        workspace.reporter.warn(f"{path} has changed since its record was written")
    return text


def paragraph(record: Record) -> str:
    """Describe the data, rules, analysis, gaps and breaks behind a record, and say how to cite."""
    parts = (_data, _pages, _themes, _analysis, _gaps, _citation)
    return " ".join(sentence for part in parts for sentence in part(record))


def _data(record: Record) -> Iterator[str]:
    if record["synthetic"]:
        yield "THESE DATA ARE SYNTHETIC, and say nothing about Wikipedia."
    paths = [entry["path"] for entry in record.get("inputs", ())]
    found = {next((name for name in _DATA_SETS if name in path), None) for path in paths}
    names = joined([name for name in _DATA_SETS if name in found])
    source = "pageviews API" if "api" in record else f"{names or 'pageview'} dumps"
    wiki = joined(list(map(wiki_name, record.get("editions") or [record["project"]])))
    days = record["days"]
    yield (
        f"We counted daily views of {wiki} in the Wikimedia Foundation's {source}, for {agents(record)} and "
        f"{access_methods(record)}, on {counted(days['count'], 'UTC day')} ({date_span(days['first'], days['last'])})."
    )


def _pages(record: Record) -> Iterator[str]:
    if record.get("command") == "totals":
        return
    if "api" in record:
        if record.get("command") != "top":
            yield f"For each article, {record['redirect_rule']}."
    elif record["snapshot_date"] is None:
        yield "Views were matched to pages by title, and redirects were not followed."
    else:
        yield (
            f"Views were matched to articles in the database dump of {long_date(record['snapshot_date'])} by page id, "
            "or else by title, and the views of redirects and former titles were added to their targets."
        )
    if by_title := _months_within(record, "matched_by_title"):
        yield f"The dumps of {counted(by_title, 'month')} have no page ids, so a title counts for its present holder."
    if new := record.get("new_articles") if record.get("new_article_views") and _is_about_themes(record) else 0:
        yield f"The theme Other includes {counted(new, 'article')} made after that dump."
    if outdated := record.get("outdated_days"):
        yield (
            f"An earlier release read some days ({outdated}), on which an article may hold the views of a special "
            "page or another title that carried its id."
        )
    if shares := list(record.get("unresolved_share", {}).values()):
        low, high = (f"{share:.1%}" if share >= 0.001 else f"{share:.3%}" for share in (min(shares), max(shares)))
        amount = high if low == high else f"{low} to {high}"
        yield f"Of each month's views, {amount} matched no page." if any(shares) else "Every view matched a page."
    if excluded := record.get("excluded_pages") if _is_about_themes(record) else None:
        yield f"The main page and {counted(len(excluded), 'listed page')} were excluded."


def _themes(record: Record) -> Iterator[str]:
    if not record.get("theme_file_hash") or not _is_about_themes(record):
        return
    method = record["theme_method"]
    origin = "built in" if record["theme_file"] == BUILT_IN.name else f"theme file {record['theme_file']}"
    yield (
        f"Articles were assigned to {counted(len(record['themes']), 'theme')} ({origin}, "
        f"hash {record['theme_file_hash']}), and each view counts once."
    )
    if method["method"] == "examples":
        yield (
            f"The themes of {method['examples']:,} example articles came from {method['examples_source']}. The others "
            "were classified from their categories, short description and title by a linear support vector machine "
            "fitted on those examples; an article without evidence counts as Other."
        )
        yield from filter(None, [method["definitions"]])
    else:
        yield (
            "Articles that the theme file names have that theme. For the others, each category belongs to its nearest "
            "seed categories, and an article's views are split over those of its categories that a seed reaches."
        )
    if not (agreement := method["agreement"]):
        yield "Agreement of the themes with independent labels was not measured."
        return
    by_views = agreement["by_views"] and f" and {agreement['by_views']:.1%} of their views in {agreement['views_of']}"
    yield (
        f"On {agreement['held_out']:,} examples held out of the fit, the model agreed with the label for "
        f"{agreement['by_articles']:.1%} of the articles{by_views or ''} "
        f"({agreement['mean_of_themes']:.1%} as the mean of the themes)."
    )


def _analysis(record: Record) -> Iterator[str]:
    command, asked = record.get("command"), _asked(record)
    if categories := asked.get("category"):
        names = joined([f"“{name}”" for name in _listed(categories)])
        yield f"Articles were taken from the category {names}, to a depth of {asked.get('depth', 0)} subcategories."
    if file := asked.get("file"):
        yield f"The articles are listed in {file['name']}."
    if left_out := [name for key in ("exclude_title", "exclude_category") for name in _listed(asked.get(key))]:
        yield f"We left out {joined([f'“{name}”' for name in left_out])}."
    if asked.get("per_million"):
        yield "Views are also given per million views of the whole wiki."
    if command == "compare":
        yield from _comparison(record)
    elif command == "decay":
        yield (
            f"Each article's baseline is {RULE} its event, and its excess is its views above that in the "
            f"{counted(asked['after'], 'day')} after the event. Lift is the peak's views over the baseline, and the "
            "half-life is the time from the peak until the excess first fell to half."
        )
        if asked.get("curve"):
            yield "Mean curves scale each event to its own peak, and omit articles that did not double their baseline."
    elif command in ("events", "explain") or asked.get("baseline") or asked.get("align"):
        yield f"Excess views are those above a baseline, {RULE}."
    elif command == "series" and asked.get("by", "day") == "day":
        yield f"A day's baseline is {RULE}{' and after it' if asked.get('centred') else ' it'}."
    elif command == "top" and "api" not in record:
        yield "Articles whose views came almost wholly from one kind of device were flagged as likely bots, and kept."


def _comparison(record: Record) -> Iterator[str]:
    earlier, recent = (
        f"{date_span(period['first'], period['last'])} ({counted(period['count'], 'day')})"
        for period in record["periods"]
    )
    yield f"We took the ratio of mean daily views from {recent} to those from {earlier}."
    if _asked(record).get("control"):
        control = f"“{record['control']}”" if record["control"] else "the same weekdays 52 weeks earlier"
        yield (
            f"The effect is a difference in differences on a log scale: that ratio, divided by the same ratio for "
            f"{control}. Its {LEVEL:.0%} interval allows for serial correlation, by an equal-weighted cosine "
            "estimate of the long-run variance with an AR(1) correction and Student's t, and for a random-walk drift "
            "as far as the data show one. It assumes that both would otherwise have had no trend against each other."
        )


def _gaps(record: Record) -> Iterator[str]:
    days = record["days"]
    for kind, fate in (("missing", "left out, not counted as zero"), ("partial", "marked as such or left out")):
        if count := days[f"{kind}_count"]:
            listed = f" ({days[kind]})" if len(days[kind]) <= _LONGEST_LIST else ""
            yield f"Data were {kind} for {counted(count, 'day')}{listed}, which were {fate}."
    if not days["missing_count"]:
        yield "No day was missing."
    if not (breaks := record["breaks"]):
        yield "The period crosses no known break in Wikimedia's counting."
        return
    yield f"The period crosses {counted(len(breaks), 'known break')} in Wikimedia's counting."
    for entry in breaks:
        note = entry["note"].replace("`", "")
        yield f"{'From' if entry['end'] else 'On'} {date_span(entry['start'], entry['end'])}: {note}"


def _citation(record: Record) -> Iterator[str]:
    yield (
        f"Please cite the software as: The wiki-attention contributors, wiki-attention, version {record['version']}. "
        "View counts are the Wikimedia Foundation's (CC0); titles and categories are by the wiki's editors (CC BY-SA)."
    )


def _asked(record: Record) -> Record:
    return record.get("arguments", {})


def _listed(names: Any) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def _is_about_themes(record: Record) -> bool:
    of_groups = any(_asked(record).get(name) for name in ("titles", "file", "groups", "category"))
    return record.get("command") not in _PAGE_COMMANDS and not (record.get("command") == "compare" and of_groups)


def _months_within(record: Record, key: str) -> int:
    return sum(record["days"]["first"][:7] <= month <= record["days"]["last"][:7] for month in record.get(key, ()))
