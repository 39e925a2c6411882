"""Learning the themes from examples: one fit to measure the agreement, and one to give every article its theme."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.examples import Examples, is_held_out, title_hashes
from wiki_attention.themes.model import Model, Samples, Texts, balanced
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Seed

MAX_FITTED = 100_000  # More would add time and memory, and hardly any agreement.

# Bare names teach too, above all the small themes. Each counts for so much of an article.
_SEED_WEIGHT, _ABSENT_TITLE_WEIGHT = 1, 0.1
# A phrase counts for more among many examples, which would drown it.
_LEAST_PHRASE_WEIGHT, _EXAMPLES_PER_PHRASE = 2, 5000


def learn_themes(
    folder: Path,
    snapshot: Snapshot,
    is_used: Array,
    examples: Examples,
    seeds: list[tuple[Seed, int]],
    threads: int,
    advance: Advance,
) -> Array:
    """Return each article's theme number or NO_THEME, and save the reasons and the results on held-out examples.

    `is_used` says which categories the model may read, and each seed comes with its theme's number.
    """
    texts, labels = Texts(snapshot, is_used), examples.labels
    names = _names(texts, examples, seeds)
    articles, themes, shares = labels.rows()
    hashes = title_hashes(snapshot, articles)
    is_fitted = hashes <= np.sort(hashes)[:MAX_FITTED][-1]

    def fit(rows: Array) -> Model:
        return Model(texts, Samples(articles[rows], themes[rows], balanced(themes[rows], shares[rows] / WHOLE)), names)

    is_held = is_held_out(hashes)
    held = np.unique(articles[is_held])
    if len(held) and len(np.unique(themes[is_fitted & ~is_held])) > 1:
        model, links = fit(is_fitted & ~is_held), snapshot.article_categories
        categories = np.unique(links.targets[expand_ranges(links.offsets[held], links.offsets[held + 1])[0]])
        guessed = model.predict(held, model.category_scores(categories, threads), threads, ignore_progress)
        rows = np.searchsorted(held, articles[is_held])
        columns = articles[is_held], themes[is_held], shares[is_held], guessed.theme[rows], guessed.lead[rows]
    else:
        columns = articles[:0], themes[:0], shares[:0], themes[:0], themes[:0]
    save_arrow(
        folder / "held_out.arrow", dict(zip(("article", "label", "share", "theme", "lead"), columns, strict=True))
    )

    model = fit(is_fitted)
    scores = model.category_scores(np.arange(len(is_used)), threads)
    predictions = model.predict(np.arange(len(snapshot.articles)), scores, threads, advance)
    save_arrow(folder / "predictions.arrow", predictions._asdict())
    save_arrow(folder / "category_scores.arrow", {str(theme): scores[:, n] for n, theme in enumerate(model.themes)})
    return predictions.theme


def _names(texts: Texts, examples: Examples, seeds: list[tuple[Seed, int]]) -> Samples:
    """Gather the names of the seeds, the titles of the built-in examples that the snapshot lacks, and the phrases."""
    seeds = sorted(seeds, key=lambda pair: pair[0].category)
    categories, themes = np.array([(seed.category, theme) for seed, theme in seeds], np.int64).reshape(-1, 2).T
    absent, phrases = examples.absent, examples.phrases
    groups = (themes, _SEED_WEIGHT), (absent.themes, _ABSENT_TITLE_WEIGHT)
    weights = [balanced(own, np.full(len(own), weight)) for own, weight in groups if len(own)]
    phrase_weight = max(_LEAST_PHRASE_WEIGHT, min(len(examples.labels.articles), MAX_FITTED) / _EXAMPLES_PER_PHRASE)
    return Samples(
        pa.concat_arrays([texts.categories(categories), absent.texts, phrases.texts]),
        np.concatenate([themes, absent.themes, phrases.themes]),
        np.concatenate([*weights, np.full(len(phrases.themes), phrase_weight)]),
    )
