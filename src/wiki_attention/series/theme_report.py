"""The themes stage: weights for the theme file and the snapshot in use, and an account of how good they are."""

from collections.abc import Iterator
from typing import Any

from wiki_attention.base.wording import counted
from wiki_attention.series.agreement import themes_record
from wiki_attention.themes.weights import NO_CATEGORY
from wiki_attention.workspace import Workspace

_FEW_HELD_OUT, _TOO_FEW_TO_TELL = 100, 10
_ABOUT_SUBJECTS = (
    "The figure of a theme of your own says how much of it is found, and not how much of what it takes is right. "
    "Read `audit --section pages -n 50`, and label what `audit --section to_label` lists."
)


def report_themes(workspace: Workspace) -> None:
    """Work out the weights unless they are current, and say how they were made."""
    was_current = workspace.weights_entry.find()
    weights, reporter = workspace.weights, workspace.reporter
    for warning in weights.warnings:
        reporter.warn(warning)
    seeds = sum(seed.category != NO_CATEGORY for seed in weights.seeds)
    sources = [counted(seeds, "seed")] * bool(seeds) + ["a table"] * bool(workspace.theme_file.table)
    heading = f"Themes{' are current' if was_current else ''}: {counted(len(weights.themes), 'theme')} from"
    record = themes_record(workspace)
    if record["method"] == "examples":
        sources.append(f"{counted(record['examples'], 'example')} (of {record['examples_listed']:,} listed)")
    reporter.note(f"{heading} {' and '.join(sources)}")
    if record["method"] == "walk":
        return
    for line in _agreement_lines(record["agreement"], record["own_themes"]):
        reporter.note(line)
    if record["subjects"]:
        reporter.note(_ABOUT_SUBJECTS)
    if record["definitions"]:
        reporter.note(record["definitions"])


def _agreement_lines(agreement: dict[str, Any] | None, own_themes: list[str]) -> Iterator[str]:
    if agreement is None:
        yield "Agreement: the examples are too few to keep any out of the fit, so none is measured."
        return
    by_views = f"{agreement['by_views']:.1%} of views in {agreement['views_of']}" if agreement["views_of"] else None
    yield (
        f"Agreement on {agreement['held_out']:,} examples kept out of the fit: {agreement['by_articles']:.1%} of "
        f"articles, {by_views or 'no views to weigh them by'}, {agreement['mean_of_themes']:.1%} as the mean of the "
        f"themes{'. So few give only a rough idea' * (agreement['held_out'] < _FEW_HELD_OUT)}"
    )
    themes = agreement["by_theme"] | {name: {"held_out": 0} for name in own_themes if name not in agreement["by_theme"]}
    width = max(map(len, themes))
    for name, theme in themes.items():
        if name in own_themes and theme["held_out"] < _TOO_FEW_TO_TELL:
            yield f"  {name:{width}} too few examples to tell"
        else:
            yield f"  {name:{width}} {theme['agreement']:6.1%} of {theme['held_out']:,}"
