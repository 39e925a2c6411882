"""Finding the examples of a theme file in a snapshot: the editors' that the package ships, and the user's own."""

import re
import zlib
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import yaml

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.labels import Labels, Matches, theme_numbers
from wiki_attention.themes.theme_file import BUILT_IN_EXAMPLES, BUILT_IN_PHRASES, ThemeFile
from wiki_attention.themes.walk import WHOLE

_LEAST_BUILT_IN, LEAST_PER_THEME = 200, 5
_MOST_PER_PHRASE = 5
_HELD_OUT_PART = 5
# Where people studied, came from and died says nothing of their field, and many such categories would outvote it.
_INCIDENTAL = (
    "(?i)alumni$|^alumni_of|^people_educated_at|^people_from|_descent$|emigrants|expatriates|^burials_|^deaths_from"
)


class Names(NamedTuple):
    """Texts that teach the model without an article, and the number of each one's theme."""

    texts: pa.Array
    themes: Array


class Examples(NamedTuple):
    """The examples that a snapshot has. An article of the user's own replaces the editors' label for it."""

    labels: Matches
    is_own: Array  # Beside `labels.articles`.
    listed: int  # The rows of all tables, found or not.
    absent: Names  # The titles of the built-in examples that the snapshot lacks.
    phrases: Names
    phrased: tuple[Array, Array]  # Articles that have no label and whose English title is a phrase, and their themes.
    is_incidental: Array  # For each category. Only the built-in themes have any, which go by their English names.
    covering: Array  # The themes that between them cover every subject. Other may be one.
    subjects: Array  # The user's other themes, if they have enough examples to be learnt.
    other: int  # The number of Other.


@cache
def built_in_examples() -> pa.Table:
    """Read the shipped table: English Wikipedia's `title`, and `theme`."""
    options = pyarrow.csv.ConvertOptions(column_types={"title": pa.string(), "theme": pa.string()})
    with BUILT_IN_EXAMPLES.open("rb") as file:
        return pyarrow.csv.read_csv(file, convert_options=options)


def find_examples(theme_file: ThemeFile, tables: list[Labels], snapshot: Snapshot, themes: list[str]) -> Examples:
    """Look up the built-in examples, if the file asks for them, and then each of the user's `tables`."""
    table = built_in_examples() if theme_file.has_built_in_examples else built_in_examples().schema.empty_table()
    titles = single_array(pc.replace_substring(table["title"], " ", "_"))
    articles, is_redirect = _by_english_title(snapshot, titles)
    labelled = theme_numbers(themes, table["theme"].to_pylist())
    # Where examples were merged into one article, its own title's label holds, or else the first.
    rows = np.flatnonzero(articles >= 0)
    rows = rows[np.argsort(is_redirect[rows], kind="stable")]
    rows = rows[np.unique(articles[rows], return_index=True)[1]]
    labels = Matches.of_rows(articles[rows], labelled[rows], np.full(len(rows), WHOLE, np.int32))

    own = [own_table.match(snapshot, theme_file.project, themes) for own_table in tables]
    for matches in own:
        labels = labels.overridden_by(matches)
    is_own = np.isin(labels.articles, np.concatenate([np.empty(0, np.int64), *(found.articles for found in own)]))
    listed = len(table) + sum(len(own_table.titles) for own_table in tables)
    absent = Names(titles.filter(articles < 0), labelled[articles < 0])
    phrases, other = _phrases(theme_file, themes), len(themes)

    sizes = np.bincount(labels.themes.targets, minlength=other + 1)
    is_covering = (sizes > 0) & theme_file.rules.exhaustive
    if theme_file.has_built_in_examples:
        is_covering[theme_numbers(themes, theme_file.built_in_themes)] = True
    subjects = np.flatnonzero((~is_covering & (sizes >= LEAST_PER_THEME))[:other])
    # Beside subjects, an example of Other only says that the article is in none of them.
    is_covering[other] |= theme_file.has_built_in_examples and not len(subjects)
    phrased = _phrased(snapshot, phrases, labels.articles)
    is_incidental = pc.match_substring_regex(snapshot.english_titles.categories, _INCIDENTAL).to_numpy()
    is_incidental &= theme_file.has_built_in_examples
    covering = np.flatnonzero(is_covering)
    return Examples(labels, is_own, listed, absent, phrases, phrased, is_incidental, covering, subjects, other)


def _phrased(snapshot: Snapshot, phrases: Names, labelled: Array) -> tuple[Array, Array]:
    """Find a few articles for each phrase that is their English title, digits aside, and give their themes.

    Their categories carry the phrases into the wiki's own words.
    """
    if not len(phrases.texts):
        return np.empty(0, np.int64), phrases.themes
    shapes = [re.sub(r"\d", "0", text).replace(" ", "_") for text in phrases.texts.to_pylist()]
    titles, pattern = snapshot.english_titles.articles, "|".join(map(re.escape, shapes)).replace("0", r"\d")
    articles = np.setdiff1d(np.flatnonzero(pc.match_substring_regex(titles, f"^({pattern})$")), labelled)
    rows = np.array([shapes.index(re.sub(r"\d", "0", title)) for title in titles.take(articles).to_pylist()], np.int64)
    is_kept = first_of_each(rows, title_hashes(snapshot, articles), _MOST_PER_PHRASE)
    return articles[is_kept], phrases.themes[rows[is_kept]]


def first_of_each(groups: Array, hashes: Array, count: int) -> Array:
    """Mark the `count` items of each group that have the smallest hashes."""
    order = np.lexsort((hashes, groups))
    places = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places[np.argsort(order)] < count


def _phrases(theme_file: ThemeFile, themes: list[str]) -> Names:
    """Read the phrases that come with the built-in examples, for the kinds of article that those lack."""
    phrases = yaml.safe_load(BUILT_IN_PHRASES.read_bytes()) if theme_file.has_built_in_examples else {}
    texts = pa.array([text for own in phrases.values() for text in own], pa.string())
    return Names(texts, theme_numbers(themes, [theme for theme, own in phrases.items() for _ in own]))


def _by_english_title(snapshot: Snapshot, titles: pa.Array) -> tuple[Array, Array]:
    """Return each title's article or a negative number, and whether a redirect led to it."""
    if snapshot.namespaces.language == "en":
        page_ids, articles = snapshot.resolve(titles)
        is_redirect = articles >= 0
        is_redirect[is_redirect] = numbers(snapshot.articles["page_id"])[articles[is_redirect]] != page_ids[is_redirect]
        return articles.astype(np.int64), is_redirect
    articles = numbers(pc.index_in(titles, snapshot.english_titles.articles).fill_null(-1))
    return articles.astype(np.int64), np.zeros(len(titles), np.bool_)


def shortage(theme_file: ThemeFile, examples: Examples, snapshot: Snapshot) -> str | None:
    """Say why the examples are too few to learn from, or return None if they are enough."""
    sizes, found = np.bincount(examples.labels.themes.targets), len(examples.labels.articles)
    said = f"too few examples to learn from: the snapshot has {found:,} of {examples.listed:,}"
    if not theme_file.has_built_in_examples:
        if not theme_file.rules.exhaustive:
            return None if len(examples.subjects) else f"{said}, and a theme needs {LEAST_PER_THEME}"
        enough = np.count_nonzero(sizes >= LEAST_PER_THEME) >= 2
        return None if enough else f"{said}, and at least two themes need {LEAST_PER_THEME} each"
    if found >= _LEAST_BUILT_IN:
        return None
    if snapshot.namespaces.language != "en" and not snapshot.info.counts.get("english_articles"):
        return f"{said}, for it has no language links (`snapshot --refresh` reads the table langlinks)"
    return f"{said}, and {_LEAST_BUILT_IN} are needed"


def title_hashes(snapshot: Snapshot, articles: Array) -> Array:
    """Give each article a fixed random number, the same in every language that links it to English."""
    english, own = (names.take(articles) for names in (snapshot.english_titles.articles, snapshot.articles["title"]))
    return np.array(list(map(title_hash, pc.if_else(pc.equal(english, ""), own, english).to_pylist())), np.int64)


def title_hash(title: str) -> int:
    return zlib.crc32(f"test {title.replace('_', ' ')}".encode())


def is_held_out(hashes: Any) -> Any:
    """Pick the fifth of the examples that agreement is measured on. No setting was tuned on these."""
    return hashes % _HELD_OUT_PART == 0
