"""A linear model that tells an article's theme from the names of its categories, its description and its title.

Each of those texts is a tf-idf vector of length 1, and an article is their weighted sum. So a category is scored
once, and an article's score is a sum of parts that `why` can name. Scores are integers, so no order of work or
number of threads changes one.
"""

import warnings
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from wiki_attention.base.arrays import Array, numbers, read_only, run_starts
from wiki_attention.base.jit import kernel
from wiki_attention.base.reporter import Advance
from wiki_attention.base.resources import ordered_map
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.features import feature_keys
from wiki_attention.themes.texts import Texts
from wiki_attention.themes.weights import DOUBTFUL_LEAD, NO_THEME, SCORE_UNIT

# These were chosen by cross-validation among the examples that are not held out.
_REGULARISATION = 1
_TITLE_WEIGHT = 0.5  # Beside 1 for the description, and 1 for the categories together.
_HINTS_WEIGHT = 0.25

_LEAST_KNOWN = 0.25  # A text is evidence if the examples have more than this part of its features.
_TOLERANCE = 0.5  # A closer fit takes longer, and agrees no better.
_LEAST_LEAD = DOUBTFUL_LEAD // 2  # Of a guess from a title alone.
_BATCH, _SCORES_A_BATCH = 2**15, 2**19
_THEMES_A_FIT = 16  # A fit holds several floats for each of its themes and features.


class Samples(NamedTuple):
    """Things to learn from, with the theme of each and how much it counts."""

    items: Array | pa.Array  # Article numbers, or names.
    themes: Array
    weights: Array


class Predictions(NamedTuple):
    """The model's choice for each of some articles. Scores are in SCORE_UNITs."""

    theme: Array  # NO_THEME for an article without evidence.
    runner_up: Array
    lead: Array  # Of the theme over the runner-up.
    description: Array  # What the description adds to the theme's score.
    title: Array
    hints: Array
    is_namesake: Array  # See `Texts`.


class Features:
    """The features of some articles and bare names, numbered and weighed. `matrix` has a row for each."""

    def __init__(self, texts: Texts, articles: Array, names: pa.Array, hints_weight: float = 0) -> None:
        self.texts, self.hints_weight, count = texts, hints_weight, len(articles)
        categories, owners = texts.read_categories(articles)
        hints, hinted = texts.categories_of(articles, texts.is_hint & bool(hints_weight))
        shares = np.append(np.bincount(owners)[owners] ** -0.5, np.bincount(hinted)[hinted] ** -0.5 * hints_weight)
        categories, columns = np.unique(np.append(categories, hints), return_inverse=True)
        owners = np.append(owners, hinted)
        # An article's row is `mixing` times the rows of the texts.
        mixing = sparse.hstack(
            [
                sparse.csr_array(
                    (shares, (owners.astype(np.int32), columns.astype(np.int32))), shape=(count, len(categories))
                ),
                sparse.eye_array(count),
                sparse.eye_array(count) * _TITLE_WEIGHT,
            ]
        )
        mixing = sparse.block_diag([mixing, sparse.eye_array(len(names))], format="csr")
        parts = [texts.categories(categories), texts.descriptions(articles), texts.titles(articles), names]
        keys = feature_keys(pa.concat_arrays(parts))
        ordered = np.sort(keys.targets)  # Far quicker than np.unique, which hashes.
        self._index = KeyIndex.build(ordered[run_starts(ordered)])
        self._idf = np.ones(len(self._index.keys) + 1, np.float32)  # The last is that of all unknown features.
        frequencies = np.bincount((mixing[:count] @ self.vectors(keys)[0]).indices, minlength=len(self._idf))
        self._idf = (1 + np.log((1 + count) / (1 + frequencies))).astype(np.float32)
        self.matrix = mixing @ self.vectors(keys)[0]

    def vectors(self, keys: Links) -> tuple[sparse.csr_array, Array]:
        """Return each text's tf-idf vector in SCORE_UNITs, and whether the text is evidence."""
        columns, count = self._index.find(keys.targets), len(keys.offsets) - 1
        values, is_evidence = np.empty(len(columns), np.int32), np.empty(count, np.bool_)
        _weigh(keys.offsets, columns, self._idf, values, is_evidence)
        shape = count, len(self._index.keys)
        return sparse.csr_array((values, columns, keys.offsets.astype(np.int32)), shape=shape), is_evidence


class Model:
    """A linear score for each of some themes. The coefficients and intercepts are in SCORE_UNITs."""

    def __init__(self, features: Features, themes: Array, coefficients: Array, intercepts: Array | int = 0) -> None:
        self._texts, self._vectors, self.themes = features.texts, features.vectors, themes
        self._coefficients, self._intercepts = coefficients, intercepts
        self._hints_weight = features.hints_weight
        self._batch = min(_BATCH, _SCORES_A_BATCH // len(themes))

    def _scores(self, texts: pa.Array) -> Array:
        """Return a row for each text: its score for each theme, and then whether it is evidence."""
        vectors, is_evidence = self._vectors(feature_keys(texts))
        totals = np.zeros((len(texts), len(self.themes)), np.int32)
        _multiply(vectors.indptr, vectors.indices, vectors.data, self._coefficients, totals)
        return np.column_stack([to_int16(totals // SCORE_UNIT), is_evidence])

    def category_scores(self, categories: Array, threads: int) -> Array:
        """Score those categories. Every category has a row, and the others' rows are zeros."""
        scores = np.zeros((len(self._texts.is_used), len(self.themes) + 1), np.int16)

        def score(batch: Array) -> None:
            scores[batch] = self._scores(self._texts.categories(batch))

        used = categories[(self._texts.is_used | self._texts.is_hint)[categories]]
        list(ordered_map(score, self._batches(used), threads))
        return scores

    def predict(self, articles: Array, category_scores: Array, threads: int, advance: Advance) -> Predictions:
        """Choose the themes of articles whose categories are scored."""
        texts = self._texts
        offsets, targets = read_only(texts.links.offsets), read_only(texts.links.targets)

        def summed(batch: Array, is_read: Array) -> tuple[Array, Array]:
            """Give what some of each article's categories add to its scores, and how many of them are evidence."""
            totals, counts = np.empty((len(batch), len(self.themes) + 1), np.int64), np.empty(len(batch), np.int64)
            _sum_categories(batch.astype(np.int64), offsets, targets, is_read, category_scores, totals, counts)
            return (totals[:, :-1] / np.sqrt(counts.clip(min=1))[:, None]).astype(np.int64), totals[:, -1]

        has_hints = bool(self._hints_weight and texts.is_hint.any())

        def choose(batch: Array) -> Array:
            descriptions = pc.dictionary_encode(texts.descriptions(batch))  # Many are alike.
            described = self._scores(descriptions.dictionary)[numbers(descriptions.indices)]
            titled = (self._scores(texts.titles(batch))[:, :-1] * _TITLE_WEIGHT).astype(np.int64)
            (scores, evidence), is_namesake = summed(batch, texts.is_used), texts.is_namesake[batch]
            scores[is_namesake] = evidence[is_namesake] = 0
            hints = np.zeros_like(scores)
            if has_hints:
                hints[:] = summed(batch, texts.is_hint)[0] * self._hints_weight
            scores += described[:, :-1] + titled + hints + self._intercepts
            rows, first = np.arange(len(batch)), scores.argmax(axis=1)
            best, scores[rows, first] = scores[rows, first], np.iinfo(np.int32).min
            second = scores.argmax(axis=1)
            lead = best - scores[rows, second]
            # From a title alone, a theme is mostly wrong unless its lead is clear and makes up for a score below 0.
            is_guess = np.isin(batch, texts.bare) & (lead < np.maximum(_LEAST_LEAD, -best))
            has_evidence = (evidence + described[:, -1] > 0) & ~is_guess
            themes = np.where(has_evidence, self.themes[first], NO_THEME)
            parts = described[rows, first], titled[rows, first], hints[rows, first], is_namesake
            return to_int16(np.stack([themes, self.themes[second], lead, *parts]))

        chosen = []
        for columns in ordered_map(choose, self._batches(articles), threads):
            chosen.append(columns)
            advance(columns.shape[1])
        return Predictions(*np.hstack(chosen))

    def _batches(self, items: Array) -> list[Array]:
        return [items[first : first + self._batch] for first in range(0, len(items), self._batch)]


def fit_themes(texts: Texts, articles: Samples, names: Samples) -> Model:
    """Fit a support vector machine for each theme against the others, on articles and on bare names."""
    features = Features(texts, articles.items, names.items, _HINTS_WEIGHT)
    themes, weights = np.append(articles.themes, names.themes), np.append(articles.weights, names.weights)
    matrix, taught = normalize(features.matrix, copy=False), np.unique(themes)
    del features.matrix  # It is large, and the model has no use for it.
    coefficients = np.empty((matrix.shape[1], len(taught)), np.int16)
    for columns in np.array_split(np.arange(len(taught)), -(-len(taught) // _THEMES_A_FIT)):
        labels = np.where(np.isin(themes, taught[columns]), themes, taught[-1] + 1)
        slopes = fit_machine(matrix, labels, weights, _REGULARISATION).coef_
        # Of two themes, scikit-learn keeps only the second's coefficients.
        for column, own in zip(columns, slopes if len(slopes) > 1 else [-slopes[0], slopes[0]], strict=False):
            coefficients[:, column] = to_int16(np.rint(own * SCORE_UNIT))
    return Model(features, taught, coefficients)


def fit_machine(
    matrix: sparse.csr_array, labels: Array, weights: Array, regularisation: float, *, has_intercept: bool = False
) -> LinearSVC:
    machine = LinearSVC(C=regularisation, tol=_TOLERANCE, dual=True, fit_intercept=has_intercept, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return machine.fit(matrix, labels, weights)


def balanced(themes: Array, weights: Array) -> Array:
    """Scale the weights of samples so that each theme counts as much as any other, and all as much as before."""
    totals = np.bincount(themes, weights)
    return weights * totals.sum() / np.count_nonzero(totals) / totals[themes]


def to_int16(scores: Array) -> Array:
    return scores.clip(-(2**15), 2**15 - 1).astype(np.int16)


@kernel
def _multiply(offsets: Array, columns: Array, values: Array, coefficients: Array, totals: Array) -> None:
    """Add the product of a sparse matrix and the coefficients. SciPy would first copy those into a wider type."""
    for row in range(len(totals)):
        for at in range(offsets[row], offsets[row + 1]):
            for theme in range(totals.shape[1]):
                totals[row, theme] += values[at] * coefficients[columns[at], theme]


@kernel
def _weigh(offsets: Array, columns: Array, idf: Array, values: Array, is_evidence: Array) -> None:
    """Scale each text's features to length 1. Unknown ones add to the length, and become zeros of column 0."""
    for row in range(len(is_evidence)):
        squares, known = 0.0, 0
        for at in range(offsets[row], offsets[row + 1]):
            squares, known = squares + float(idf[columns[at]]) ** 2, known + int(columns[at] != NOT_FOUND)
        is_evidence[row] = known > _LEAST_KNOWN * (offsets[row + 1] - offsets[row])
        scale = SCORE_UNIT / squares**0.5
        for at in range(offsets[row], offsets[row + 1]):
            values[at] = int(idf[columns[at]] * scale + 0.5) * (columns[at] != NOT_FOUND)
            columns[at] = max(0, columns[at])


@kernel
def _sum_categories(
    articles: Array, offsets: Array, categories: Array, is_used: Array, scores: Array, totals: Array, counts: Array
) -> None:
    for row in range(len(articles)):
        counts[row] = 0
        for column in range(scores.shape[1]):
            totals[row, column] = 0
        for link in range(offsets[articles[row]], offsets[articles[row] + 1]):
            if is_used[categories[link]]:
                counts[row] += 1
                for column in range(scores.shape[1]):
                    totals[row, column] += scores[categories[link], column]
