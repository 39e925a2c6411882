"""The methods paragraph of a paper, written from a provenance record. The answer wrote its own part into that."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.base.user_frame import UserFrame
from wiki_attention.base.wording import (
    access_methods,
    agents,
    counted,
    date_span,
    joined,
    long_date,
    quoted,
    some_of,
    wiki_name,
)
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.publish.provenance import range_provenance
from wiki_attention.publish.records import RECORD_ENDING, Record, described, record_path
from wiki_attention.store.view_file import OUTDATED_DAYS_CAVEAT
from wiki_attention.stored.wiki import DATA_SETS, StoredWiki
from wiki_attention.themes.theme_file import BUILT_IN
from wiki_attention.workspace import Workspace

_LONGEST_LIST = 200


def methods(workspace: Workspace, start: DateLike | None, end: DateLike | None, of: Any) -> str:
    """Write the paragraph of a range of days, or `of` an answer's data frame or file."""
    if of is None:
        wiki = StoredWiki(workspace)
        require_days(wiki, range_days(wiki, start, end), partial=True)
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
    if "method" not in record:
        workspace.reporter.warn(f"{source} does not describe its analysis. For that, ask its question again.")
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
    found = {next((name for name in DATA_SETS if name in path), None) for path in paths}
    names = joined([name for name in DATA_SETS if name in found])
    source = "pageviews API" if "api" in record else f"{names or 'pageview'} dumps"
    wiki = joined(list(map(wiki_name, record.get("editions") or [record["project"]])))
    days, filters = record["days"], record["filters"]
    yield (
        f"We counted daily views of {wiki} in the Wikimedia Foundation's {source}, for {agents(filters['agent'])} and "
        f"{access_methods(filters['access'])}, on {counted(days['count'], 'UTC day')} "
        f"({date_span(days['first'], days['last'])})."
    )


def _pages(record: Record) -> Iterator[str]:
    if record.get("about") == "wiki":
        return
    if "api" in record:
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
        yield f"{OUTDATED_DAYS_CAVEAT} They are {outdated}."
    if shares := list(record.get("unresolved_share", {}).values()):
        low, high = (f"{share:.1%}" if share >= 0.001 else f"{share:.3%}" for share in (min(shares), max(shares)))
        amount = high if low == high else f"{low} to {high}"
        yield f"Of each month's views, {amount} matched no page." if any(shares) else "Every view matched a page."
    if redirects := record.get("excluded_redirects"):
        yield f"Views under the redirect{'s' * (len(redirects) > 1)} {quoted(redirects)} were not added to any article."
    if excluded := record.get("excluded_pages") if _is_about_themes(record) else None:
        named = some_of([f"“{title}”" + f" ({reason})" * bool(reason) for title, reason in excluded.items()])
        yield f"The main page was excluded, and so {'was' if len(excluded) == 1 else 'were'} {named}."


def _themes(record: Record) -> Iterator[str]:
    if not record.get("theme_file_hash") or not _is_about_themes(record):
        return
    method = record["theme_method"]
    without_file = {BUILT_IN.name: "built in", UserFrame.name: "given as a data frame"}
    origin = without_file.get(record["theme_file"], f"theme file {record['theme_file']}")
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
        if subjects := method.get("subjects"):
            yield (
                f"Some themes ({some_of(subjects)}) were each fitted against a sample of the wiki, so their "
                "agreement says how much of them is found, and not how much of what they hold is right."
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
    own = {theme: agreement["by_theme"].get(theme) for theme in method.get("own_themes", ())}
    figures = [
        f"“{theme}”, {round(each['agreement'] * each['held_out']):,} of {each['held_out']:,}"
        if each
        else f"“{theme}”, not measured"
        for theme, each in own.items()
    ]
    if figures:
        yield f"For the theme file's own themes, the held-out examples that it agreed on were: {some_of(figures)}."


def _analysis(record: Record) -> Iterator[str]:
    yield from record.get("method", ())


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
    verb = "crosses" if all(entry.get("crossed", True) for entry in breaks) else "is affected by"
    yield f"The period {verb} {counted(len(breaks), 'known break')} in Wikimedia's counting."
    for entry in breaks:
        note = entry["note"].replace("`", "")
        yield f"{'From' if entry['end'] else 'On'} {date_span(entry['start'], entry['end'])}: {note}"


def _citation(record: Record) -> Iterator[str]:
    yield (
        f"Please cite the software as: The wiki-attention contributors, wiki-attention, version {record['version']}. "
        "View counts are the Wikimedia Foundation's (CC0); titles and categories are by the wiki's editors (CC BY-SA)."
    )


def _is_about_themes(record: Record) -> bool:
    return record.get("about", "themes") == "themes"


def _months_within(record: Record, key: str) -> int:
    return sum(record["days"]["first"][:7] <= month <= record["days"]["last"][:7] for month in record.get(key, ()))
