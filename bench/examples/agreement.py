"""Measure the built-in themes on real articles, through the real pipeline.

    python -m bench.examples.agreement REAL_DATA [--top 50]

The articles are written as SQL dumps, and the figures are those that `themes` prints: on the fifth of the examples
that is held out, which no setting was tuned on. Portuguese and Simple English are real other wikis, and the rest
are the English articles in disguise. docs/reference/themes.md has the results and their limits.
"""

import argparse
import re
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from bench import mapping_samples
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention import Project
from wiki_attention.series.agreement import held_out, themes_record
from wiki_attention.themes.examples import built_in_examples, is_held_out, title_hash
from wiki_attention.themes.weights import DOUBTFUL_LEAD

_CATEGORY = 14
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстужвьыз")


def in_cyrillic(name: str) -> str:
    """Disguise a name so that it keeps its words and their endings, and shares none with English."""
    return name.lower().translate(_CYRILLIC).capitalize()


def in_han(name: str) -> str:
    """Disguise each word as two of 3,000 Chinese characters, and drop the spaces."""

    def characters(word: re.Match[str]) -> str:
        return "".join(chr(0x4E00 + part % 3000) for part in divmod(zlib.crc32(word[0].lower().encode()), 3000))

    return re.sub("[A-Za-z]+", characters, name).replace(" ", "")


def read_articles(real: Path) -> pd.DataFrame:
    """Read the real articles. One whose title is not known gets a number.

    The test set stays as it was fixed: the held-out articles that have a `theme` in the file.
    """
    articles = pd.read_parquet(real / "articles" / "articles.parquet")
    articles["title"] = articles.title.fillna("(" + articles.index.to_series().astype(str) + ")")
    articles["is_example"] = articles.title.isin(built_in_examples()["title"].to_pylist())
    return articles[~(articles.is_example & articles.theme.isna() & is_held_out(articles.title.map(title_hash)))]


def themed_wiki(
    folder: Path,
    articles: pd.DataFrame,
    disguise: Callable[[str], str] | None = None,
    is_linked: Callable[[str], bool] = lambda title: True,
    *,
    descriptions: bool = True,
    linked_categories: float = 0,
) -> Project:
    """Write the articles as a wiki and theme it. In disguise it has no descriptions, and links pages to English."""
    wiki, source, language = Wiki(), SourceFolder(folder), "xx" if disguise else "en"

    def spelled(name: str) -> str:
        return (disguise(name) if disguise else name).replace(" ", "_")

    hidden, lines = set(articles.hidden_categories.explode().dropna()), []
    for page_id, article in enumerate(articles.itertuples(), 1):
        title = spelled(article.title) + f"_({page_id})" * ((0, spelled(article.title)) in wiki.ids)
        wiki.page(
            title,
            id=page_id,
            description=article.short_description
            if descriptions and not disguise and pd.notna(article.short_description)
            else None,
            english=article.title if disguise and is_linked(article.title) else None,
        )
        wiki.links += [(page_id, name) for name in dict.fromkeys(map(spelled, article.categories))]
        if pd.notna(article.views):
            lines.append(row(title, page_id, {1: article.views}, project=f"{language}.wikipedia"))
    for page_id, name in enumerate(sorted(set(articles.categories.explode().dropna())), len(articles) + 1):
        if (_CATEGORY, spelled(name)) not in wiki.ids:
            english = name if zlib.crc32(name.encode()) < linked_categories * 2**32 else None
            wiki.category(spelled(name), id=page_id, english=english, **{"hiddencat": ""} if name in hidden else {})
    source.dumps(wiki, name=f"{language}wiki")
    source.views("2024-01", sorted(lines))
    return _run(source.project(end="2024-01-01", project=f"{language}.wikipedia", themes=None))


def themed_portuguese(folder: Path, real: Path) -> Project:
    """Write the Portuguese articles as a wiki and theme it. Its categories have no parents and no English names."""
    wiki, source, articles = Wiki(), SourceFolder(folder), pd.read_parquet(real / "pt" / "articles.parquet")
    for page_id, article in enumerate(articles.drop_duplicates("title").itertuples(), 1):
        wiki.page(article.title, id=page_id, english=article.english if pd.notna(article.english) else None)
        names = dict.fromkeys([*article.categories, *article.hidden_categories])
        wiki.links += [(page_id, name.replace(" ", "_")) for name in names]
    for page_id, name in enumerate(articles.hidden_categories.explode().dropna().unique(), len(articles) + 1):
        wiki.category(name.replace(" ", "_"), id=page_id, hiddencat="")
    source.dumps(wiki, name="ptwiki")
    project = source.project(project="pt.wikipedia", themes=None)
    project.snapshot()
    return project


def _run(project: Project) -> Project:
    project.snapshot()
    project.ingest()
    project.themes()
    return project


def _figures(project: Project) -> dict[str, Any]:
    record = themes_record(project.workspace())
    agreement = record["agreement"]
    return {
        "fitted on": record["examples"] - agreement["held_out"],
        "held out": agreement["held_out"],
        "articles": agreement["by_articles"],
        "± (95%)": 1.96 * np.sqrt(agreement["by_articles"] * (1 - agreement["by_articles"]) / agreement["held_out"]),
        "views": agreement["by_views"],
        "mean of themes": agreement["mean_of_themes"],
    }


def _print(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.1%}".format), "\n", flush=True)


def report_english(project: Project, articles: pd.DataFrame, listed: pd.Series) -> None:
    """Print the agreement by theme, by doubt, and on the articles that no list has."""
    workspace = project.workspace()
    _print(pd.DataFrame.from_dict(themes_record(workspace)["agreement"]["by_theme"], "index"))
    held, is_doubtful = held_out(workspace), workspace.weights.held_out["lead"] < DOUBTFUL_LEAD
    titles = workspace.snapshot.articles["title"].take(held.articles).to_pylist()
    viewed = articles.views[articles.title.str.replace(" ", "_").isin(titles)].count()
    print(
        f"{viewed} held-out articles have views. {is_doubtful.mean():.1%} are "
        f"doubtful, of which {held.agrees[is_doubtful].mean():.1%} agree; "
        f"of the others {held.agrees[~is_doubtful].mean():.1%}"
    )
    infoboxes = yaml.safe_load(Path(__file__).with_name("infoboxes.yaml").read_bytes())
    themes = articles.infobox.map({infobox: theme for theme, own in infoboxes.items() for infobox in own})
    labels = project.config.paths.intermediate.with_name("infoboxes.csv")
    articles.assign(theme=themes)[themes.notna() & articles.views.isna() & ~articles.title.isin(listed)].to_csv(
        labels, columns=["title", "theme"], index=False
    )
    found = project.audit(labels=labels, sections="agreement").set_index(["item", "theme"]).sort_index()
    print("\nArticles in no list and without views, judged by their infobox:")
    judged, agreeing = found.articles["labelled"].astype(int), found.article_share["leading theme agrees"]
    _print(pd.DataFrame({"articles": judged, "agree": agreeing}))


def print_most_read(project: Project, count: int) -> None:
    """List each theme's most-read articles. A star marks one that the model themed, two a doubtful one."""
    pages = project.audit(sections="pages", pages=count)
    notes = project.why(pages["item"]).drop_duplicates("title").set_index("title").note.fillna("")
    stars = notes.map(lambda note: "*" * (("by the model" in note) + ("; doubtful" in note)))
    for theme, titles in pages.groupby("theme", sort=False)["item"]:
        print(f"{theme}: {', '.join(title + stars[title] for title in titles)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real", type=Path, help="the folder that holds articles/, graphs/ and pt/")
    parser.add_argument("--top", type=int, help="only list so many most-read articles of each theme")
    arguments = parser.parse_args()
    articles = read_articles(arguments.real)
    labelled = articles[articles.is_example]

    def one_in(part: int) -> Callable[[str], bool]:
        return lambda title: is_held_out(title_hash(title)) or zlib.adler32(title.encode()) % part == 0

    others: dict[str, dict[str, Any]] = {
        "English, without descriptions": {"descriptions": False},
        "in Cyrillic, half of the categories linked": {"disguise": in_cyrillic, "linked_categories": 0.5},
        "in Cyrillic, no category linked": {"disguise": in_cyrillic},
        "in Han without spaces, no category linked": {"disguise": in_han},
        "in Cyrillic, a quarter of the examples": {"disguise": in_cyrillic, "is_linked": one_in(4)},
        "in Cyrillic, one in 37 examples": {"disguise": in_cyrillic, "is_linked": one_in(37)},
    }
    with tempfile.TemporaryDirectory() as scratch:
        english = themed_wiki(Path(scratch, "english"), articles)
        if arguments.top:
            print_most_read(english, arguments.top)
            return
        report_english(english, articles, pd.read_parquet(arguments.real / "articles" / "editors_lists.parquet").title)
        rows = {"English": _figures(english)}
        for number, (name, options) in enumerate(others.items()):
            rows[name] = _figures(themed_wiki(Path(scratch, str(number)), labelled, **options))
        rows["Portuguese"] = _figures(themed_portuguese(Path(scratch, "portuguese"), arguments.real))
        graph, views = mapping_samples.simple_english(arguments.real), mapping_samples.views_of_2012(arguments.real)
        rows["Simple English"] = _figures(
            _run(Project(mapping_samples.write_source(Path(scratch, "simple"), graph, views)))
        )
        _print(pd.DataFrame.from_dict(rows, "index"))


if __name__ == "__main__":
    main()
