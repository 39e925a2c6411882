"""Measure the category walk on real category graphs, against the topics that editors gave Vital Articles.

    python -m bench.mapping REAL_DATA

Each graph is written as SQL dumps and goes through the real pipeline; the figures are `audit`'s. The samples are
too narrow to tune on. docs/reference/themes.md has the results and their limits.
"""

import argparse
import logging
import math
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from bench import mapping_samples as samples
from wiki_attention import Project
from wiki_attention.answers.audit.agreement import ALL
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.themes.theme_file import BUILT_IN, ThemeFile

Rules = dict[str, Any]

_RULES = ThemeFile(None).rules
_SEEDS = set(ThemeFile(None).seeds(Namespaces()))
_AGREES = "leading theme agrees"
# The categories that the themes are named after.
_ROOTS = {
    "Culture_and_the_arts": ["Culture", "The arts"],
    "Geography_and_places": ["Geography", "Places"],
    "Health_and_fitness": ["Health"],
    "History_and_events": ["History", "Events"],
    "Human_activities": ["Human activities", "Everyday life"],
    "Mathematics_and_logic": ["Mathematics", "Logic"],
    "Natural_and_physical_sciences": ["Science", "Nature"],
    "People_and_self": ["People", "Self"],
    "Philosophy_and_thinking": ["Philosophy", "Thought"],
    "Religion_and_belief_systems": ["Religion", "Belief"],
    "Society_and_social_sciences": ["Society", "Social sciences"],
    "Technology_and_applied_sciences": ["Technology", "Applied sciences"],
}


PLAIN, DEFAULT = "plain search, built-in seeds", "+ depth 10: method: walk"


def methods() -> dict[str, tuple[bool, Rules]]:
    """Whether each knows of hidden categories, and its theme file. Each step keeps those before it."""
    default = yaml.safe_load(BUILT_IN.read_bytes()) | {"method": "walk"}
    plain = {"themes": default["themes"], "biography_patterns": []}
    blocking = plain | {key: default[key] for key in ("block", "block_patterns")}
    return {
        "plain search, top categories": (False, plain | {"themes": _ROOTS}),
        PLAIN: (False, plain),
        "+ hidden categories removed": (True, plain),
        "+ blocked categories": (True, blocking),
        "+ biographies and stubs": (True, default | {"depth": None}),
        DEFAULT: (True, default),
        "that, depth_decay: 0.5": (True, default | {"depth_decay": 0.5}),
        "that, winner_takes_all": (True, default | {"winner_takes_all": True}),
    }


def open_project(folder: Path, graph: samples.Graph, views: Counter[str], method: str) -> Project:
    """An extract may hold no seed of a theme, which is then left out."""
    knows_hidden, rules = methods()[method]
    folder = folder / ("with_hidden" if knows_hidden else "without_hidden")
    present, config, file = graph.with_members, folder / "config.yaml", folder / "themes.yaml"
    if not config.exists():
        samples.write_source(folder, graph if knows_hidden else graph.without_hidden_flags(), views)
    themes = {name: seeds for name, seeds in rules["themes"].items() if present & set(map(_underscored, seeds))}
    file.write_text(yaml.safe_dump(rules | {"themes": themes}, sort_keys=False), "utf-8")
    project = Project(config, themes=file)
    project.snapshot()
    project.ingest()
    return project


def measure_agreement(folder: Path, graph: samples.Graph, views: Counter[str], labels: pd.DataFrame) -> None:
    print(
        f"{len(labels):,} labelled, {labels.is_person.sum()} of them people and "
        f"{sum(views[title] > 0 for title in labels.index)} with views; "
        f"the commonest label has {labels.theme.value_counts(normalize=True).max():.1%}"
    )
    bare = sum(all(map(_is_marker, graph.articles[title])) for title in labels.index[labels.is_person])
    print(f"{bare} of the people have only a biography marker; the graph names {len(_SEEDS & graph.categories)} seeds")
    rows, by_theme = {}, {}
    for method in methods():
        project = open_project(folder, graph, views, method)
        found = _agreement(project, labels)
        overall, agrees = found.article_share[ALL], found.loc[ALL, _AGREES]
        by_theme[method] = found.article_share.xs(_AGREES, level="item").drop(ALL)
        rows[method] = {
            "agrees": agrees.article_share,
            "± (95%)": 1.96 * math.sqrt(agrees.article_share * (1 - agrees.article_share) / len(labels)),
            "mean of themes": by_theme[method].mean(),
            "people": _agreement(project, labels[labels.is_person]).article_share[ALL, _AGREES],
            "the rest": _agreement(project, labels[~labels.is_person]).article_share[ALL, _AGREES],
            "by views": agrees.share,
            "in Other": overall["in Other"],
        }
    _print(pd.DataFrame(rows).T)
    default = open_project(folder, graph, views, DEFAULT)
    people = default.why(labels.index[labels.is_person]).query("theme == 'People_and_self'")
    print("The people's weight that stays in People_and_self, by seed:")
    _print(people.groupby("seed")[["weight"]].sum() / labels.is_person.sum())
    given = _theme_weights(default, list(labels.index))
    _print(
        pd.DataFrame(
            {
                "labelled": labels.theme.value_counts() / len(labels),
                "given": given,
                "agrees, plain": by_theme[PLAIN],
                "agrees, default": by_theme[DEFAULT],
            }
        )
    )


def _agreement(project: Project, labels: pd.DataFrame) -> pd.DataFrame:
    file = project.config.paths.intermediate / "labels.csv"
    labels.to_csv(file)
    return project.audit(labels=file, sections="agreement").set_index(["theme", "item"]).sort_index()


def _theme_weights(project: Project, titles: list[str]) -> pd.Series:
    return project.why(titles).groupby("theme").weight.sum() / len(titles)


def inspect_biographies(folder: Path, graph: samples.Graph, views: Counter[str]) -> None:
    """Where people go. This extract lacks most paths to the seeds, so it cannot measure agreement."""
    people = [title for title, own in graph.articles.items() if any(map(_is_marker, own))]
    print(f"{len(people):,} articles have a biography marker. Their weights:")
    _print(pd.DataFrame({m: _theme_weights(open_project(folder, graph, views, m), people) for m in (PLAIN, DEFAULT)}))
    missed = Counter(
        name
        for own in graph.articles.values()
        for name in own
        if re.search("(births|deaths)$|iving_people|of_(birth|death)", name) and not _is_marker(name)
    )
    print(f"Like a marker, but not matched: {dict(missed)}\n")


def describe(graph: samples.Graph) -> None:
    links = Counter(name for own in graph.articles.values() for name in own)
    hidden = {child for child, parent in graph.parents if parent == samples.HIDDEN}
    markers, blocked, stubs = (
        sum(count for name, count in links.items() if _matches(patterns, name))
        for patterns in (_RULES.biography_patterns, _RULES.block_patterns, _RULES.fallback_patterns)
    )
    print(
        f"{len(graph.articles):,} articles, {len(graph.categories):,} categories, {len(graph.parents):,} edges\n"
        f"{links.total():,} links from articles: {sum(links[name] for name in hidden):,} to its {len(hidden)} hidden "
        f"categories, {markers:,} to biography markers, {blocked:,} to blocked patterns, {stubs:,} to stub categories"
    )


def check_seeds(graphs: list[samples.Graph]) -> None:
    """An extract can attest a seed's name, but not show that one is wrong."""
    unseen = _SEEDS.difference(*(graph.categories for graph in graphs))
    hidden = _SEEDS & {child for graph in graphs for child, parent in graph.parents if parent == samples.HIDDEN}
    redirected = {child for graph in graphs for child, parent in graph.parents if "redirected_categ" in parent} & _SEEDS
    print(
        f"{len(_SEEDS) - len(unseen)} of {len(_SEEDS)} occur in the English extracts; of those, "
        f"{len(hidden)} are hidden and {len(redirected)} redirected. In none: {', '.join(sorted(unseen))}"
    )


def _matches(patterns: tuple[str, ...], category: str) -> bool:
    return bool(re.search("|".join(patterns), category.replace("_", " ")))


def _is_marker(category: str) -> bool:
    return _matches(_RULES.biography_patterns, category)


def _print(shares: pd.DataFrame) -> None:
    print(shares.to_string(float_format="{:.1%}".format, na_rep=""), "\n")


def _underscored(title: str) -> str:
    return title.replace(" ", "_")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real", type=Path, help="the folder that holds graphs/, labels/ and views/")
    real = parser.parse_args().real
    logging.getLogger("wiki_attention").setLevel(logging.ERROR)  # Extracts lack many seeds.
    simple, india, views = samples.simple_english(real), samples.english_india(real), samples.views_of_2012(real)
    vital = pd.DataFrame.from_dict(samples.vital_labels(real), "index", columns=["theme", "is_person"])
    with tempfile.TemporaryDirectory() as scratch:
        print("== Simple English, 2026")
        describe(simple)
        labels = vital[vital.index.isin(list(simple.articles))].rename_axis("title")
        measure_agreement(Path(scratch, "simple"), simple, views, labels)
        print("== English, around India, 2021")
        describe(india)
        inspect_biographies(Path(scratch, "india"), india, views)
    print("== The built-in seeds")
    check_seeds([india, samples.english_science(real)])


if __name__ == "__main__":
    main()
