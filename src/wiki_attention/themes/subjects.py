"""Learning a theme of the user's own from a few examples of it, with the rest of the wiki as the contrast.

The contrast is a sample of unlabelled articles, some of which belong to the theme. So the likeliest of them are
left out of a first fit, and those that it takes join the examples in a second.
"""

import numpy as np
import pyarrow as pa
from scipy import sparse

from wiki_attention.base.arrays import Array
from wiki_attention.themes.labels import Matches
from wiki_attention.themes.model import Features, Model, fit_machine, to_int16
from wiki_attention.themes.texts import Texts
from wiki_attention.themes.weights import SCORE_UNIT

_CANDIDATES, CONTRAST = 200_000, 20_000
_FOLDS, _DOZEN = 4, 12
# Of the articles that are not examples of the theme, a fit takes so many that are most like those, and of the
# others one in so many.
_NEAREST, _THINNING = 2000, 20
_LEAST_CONTRAST = 800  # The articles of a smaller wiki are weighted to count for so many.

# These were chosen on the tuning subjects of bench/examples/subjects.yaml.
_REGULARISATION = 0.02
_EXAMPLES_WEIGHT = 2400  # Of a dozen examples together, beside 1 for an article of the contrast.
_UNSURE = -0.3  # The second fit leaves out what the first scored between this and 0.


class Subjects:
    """The features of the user's examples and of the contrast, from which each theme is fitted by itself."""

    def __init__(self, texts: Texts, examples: Matches, themes: Array, other: int) -> None:
        """`themes` are those to learn, and `other` is the number of Other."""
        self._themes, self._other = themes, other
        articles = np.union1d(examples.articles, _contrast(texts))
        self._features = Features(texts, articles, pa.array([], pa.string()))
        self._matrix = self._features.matrix / SCORE_UNIT
        self._frequencies = (np.bincount(self._matrix.indices, minlength=self._matrix.shape[1]) + 1) / len(articles)
        self._rows = np.searchsorted(articles, examples.articles)
        labelled, self._labels, _ = examples.rows()
        self._label_rows = np.searchsorted(articles, labelled)
        self._unlabelled = np.setdiff1d(np.arange(len(articles)), self._rows)

    def model(self) -> Model:
        """Fit on all examples. Other scores 0, so a theme takes an article by scoring more."""
        coefficients = np.zeros((self._matrix.shape[1], len(self._themes) + 1), np.int16)
        intercepts = np.zeros(len(self._themes) + 1, np.int64)
        for column, theme in enumerate(self._themes, 1):
            slopes, intercept = self._fit(theme, self._rows)
            coefficients[:, column] = to_int16(np.rint(slopes * SCORE_UNIT))
            intercepts[column] = round(intercept * SCORE_UNIT)
        return Model(self._features, np.append(self._other, self._themes), coefficients, intercepts)

    def cross_validate(self) -> tuple[Array, Array]:
        """Give each example the theme, or Other, of fits that never saw it, and that theme's lead in SCORE_UNITs."""
        # Dealt out theme by theme, so that every fit keeps most examples of each.
        labels = self._labels[np.searchsorted(self._label_rows, self._rows)]
        folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        scores = np.zeros((len(self._rows), len(self._themes) + 1))
        for fold in range(_FOLDS):
            is_held = folds == fold
            held = self._matrix[self._rows[is_held]]
            for column, theme in enumerate(self._themes, 1):
                slopes, intercept = self._fit(theme, self._rows[~is_held])
                scores[is_held, column] = held @ slopes + intercept
        leads = np.diff(np.sort(scores)[:, -2:]).ravel() * SCORE_UNIT
        return np.append(self._other, self._themes)[scores.argmax(axis=1)], leads.astype(np.int64)

    def _fit(self, theme: int, known: Array) -> tuple[Array, float]:
        """Fit one theme on the examples whose rows are `known`, and return its coefficients and intercept."""
        own = np.intersect1d(known, self._label_rows[self._labels == theme])
        examples, others = self._matrix[own], np.setdiff1d(known, own)
        total = _EXAMPLES_WEIGHT * (len(own) / _DOZEN) ** 0.5
        rows = np.append(self._unlabelled, others)
        is_labelled = np.arange(len(rows)) >= len(self._unlabelled)
        unlabelled_weight = max(1, _LEAST_CONTRAST / max(1, len(self._unlabelled)))
        weights = np.where(is_labelled, total / max(len(own), len(others)), unlabelled_weight)
        likeness, typical = self._likeness(examples)
        order = np.argsort(-likeness[rows], kind="stable")
        weights[order[_NEAREST:]] *= _THINNING
        taken = np.append(order[:_NEAREST], order[_NEAREST::_THINNING])
        rows, weights, is_labelled = rows[taken], weights[taken], is_labelled[taken]
        contrast = self._matrix[rows]

        def fit(alike: sparse.csr_array, alike_weights: Array, is_against: Array) -> tuple[Array, float]:
            if not is_against.any():  # The wiki has nothing but the theme.
                return np.zeros(contrast.shape[1]), 1
            matrix = sparse.vstack([alike, contrast[is_against]], format="csr")
            is_alike = np.arange(matrix.shape[0]) < alike.shape[0]
            machine = fit_machine(
                matrix, is_alike, np.append(alike_weights, weights[is_against]), _REGULARISATION, has_intercept=True
            )
            return machine.coef_[0], machine.intercept_[0]

        shares = np.full(len(own), total / len(own))
        # The slack keeps rounding from telling apart articles that are just like the examples.
        slopes, intercept = fit(examples, shares, is_labelled | (likeness[rows] < typical * 0.999))
        scores = contrast @ slopes + intercept
        found = contrast[~is_labelled & (scores > 0)]
        found_shares = np.full(found.shape[0], total / max(len(own), found.shape[0]))
        alike = sparse.vstack([examples, found], format="csr")
        return fit(alike, np.append(shares, found_shares) / 2, is_labelled | (scores < _UNSURE))

    def _likeness(self, examples: sparse.csr_array) -> tuple[Array, float]:
        """Score every row by the features that are commoner among the examples than in the wiki.

        With that comes the median score of an example against the other examples.
        """

        def weigh(shares: Array, frequencies: Array) -> Array:
            return shares * np.log(np.maximum(shares / frequencies, 1))

        count, columns = examples.shape[0], examples.indices
        having = np.bincount(columns, minlength=examples.shape[1])
        apart = examples.data * weigh((having[columns] - 1) / max(1, count - 1), self._frequencies[columns])
        typical = np.median(np.bincount(np.repeat(np.arange(count), np.diff(examples.indptr)), apart, count))
        return self._matrix @ weigh(having / count, self._frequencies), float(typical)


def _contrast(texts: Texts) -> Array:
    """Draw a fixed sample of articles. Those with many categories are likelier, as users take them for examples."""
    rng, count = np.random.default_rng(0), len(texts.links.offsets) - 1
    candidates = np.sort(rng.permutation(count)[:_CANDIDATES])
    categories = np.bincount(texts.read_categories(candidates)[1], minlength=len(candidates))
    return candidates[np.argsort(rng.random(len(candidates)) / categories.clip(min=0.1), kind="stable")[:CONTRAST]]
