"""Learning the themes from examples, and measuring the agreement on examples that a fit never saw.

Themes that cover every subject, as the built-in ones do, are fitted against each other. Any other theme is a
*subject*: it is fitted against the rest of the wiki, and claims its articles from those themes or from Other.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.memory import Need, memory_for_fit
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.examples import Examples, first_of_each, is_held_out, title_hashes
from wiki_attention.themes.model import Model, Predictions, Samples, balanced, fit_themes
from wiki_attention.themes.subjects import CONTRAST, Subjects
from wiki_attention.themes.texts import Texts
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import NO_THEME, Seed

MAX_FITTED = 100_000  # More would add time and memory, and hardly any agreement.
_MAX_OF_A_SUBJECT = 500

# Bare names teach too, above all the small themes. Each counts for so much of an article.
_SEED_WEIGHT, _ABSENT_TITLE_WEIGHT = 1, 0.1
# A phrase counts for more among many examples, which would drown it.
_LEAST_PHRASE_WEIGHT, _EXAMPLES_PER_PHRASE = 2, 5000
_PHRASED_WEIGHT = 0.2  # An article that a phrase names has many like it.


class _HeldOut(NamedTuple):
    """An entry for each label of a held-out example, with the theme and lead of a fit that never saw it."""

    article: Array
    label: Array
    share: Array
    theme: Array
    lead: Array


class _Learnt(NamedTuple):
    predictions: Predictions
    category_scores: dict[str, Array]  # By the theme's number.
    held_out: _HeldOut


def memory_needed(snapshot: Snapshot, examples: Examples) -> Need:
    """Estimate the memory of `learn_themes`."""
    covering = min(len(examples.labels.articles), MAX_FITTED) * bool(len(examples.covering))
    own = min(int(examples.is_own.sum()), _MAX_OF_A_SUBJECT * (len(examples.subjects) + 1))
    contrasted = min(len(snapshot.articles), CONTRAST + own) * bool(len(examples.subjects))
    fits = (len(examples.covering), covering, len(examples.absent.texts)), (len(examples.subjects), contrasted, 0)
    return max(memory_for_fit(snapshot.info.inputs, len(snapshot.categories), *fit) for fit in fits)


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
    learnt = None
    if len(examples.covering):
        texts = Texts(snapshot, is_used, examples.is_incidental)
        learnt, advance = _learn_covering(snapshot, texts, examples, seeds, threads, advance), ignore_progress
    if len(examples.subjects):
        # A subject may well be a university's alumni, so no category is incidental to it.
        claims = _learn_subjects(snapshot, Texts(snapshot, is_used), examples, threads, advance)
        save_arrow(folder / "margins.arrow", _margins(claims.predictions, examples.other))
        learnt = _claimed(learnt, claims, examples) if learnt else claims
    assert learnt
    save_arrow(folder / "held_out.arrow", learnt.held_out._asdict())
    save_arrow(folder / "predictions.arrow", learnt.predictions._asdict())
    save_arrow(folder / "category_scores.arrow", learnt.category_scores)
    return learnt.predictions.theme


def _learn_covering(
    snapshot: Snapshot, texts: Texts, examples: Examples, seeds: list[tuple[Seed, int]], threads: int, advance: Advance
) -> _Learnt:
    """Fit once to measure the agreement, and once to give every article its theme."""
    names = _names(texts, examples, [pair for pair in seeds if pair[1] in examples.covering])
    is_covering = np.isin(examples.labels.themes.targets, examples.covering)
    articles, themes, shares = (column[is_covering] for column in examples.labels.rows())
    hashes = title_hashes(snapshot, articles)
    is_fitted = hashes <= np.sort(hashes)[:MAX_FITTED][-1]
    phrased, phrased_themes = examples.phrased

    def fit(rows: Array) -> Model:
        items, labels = np.append(articles[rows], phrased), np.append(themes[rows], phrased_themes)
        weights = balanced(labels, np.append(shares[rows] / WHOLE, np.full(len(phrased), _PHRASED_WEIGHT)))
        order = np.argsort(items, kind="stable")
        return fit_themes(texts, Samples(items[order], labels[order], weights[order]), names)

    is_held = is_held_out(hashes)
    held = np.unique(articles[is_held])
    if len(held) and len(np.unique(themes[is_fitted & ~is_held])) > 1:
        guessed = _predicted(fit(is_fitted & ~is_held), texts, held, threads)
        rows = np.searchsorted(held, articles[is_held])
        held_out = _HeldOut(
            articles[is_held], themes[is_held], shares[is_held], guessed.theme[rows], guessed.lead[rows]
        )
    else:
        held_out = _HeldOut(articles[:0], themes[:0], shares[:0], themes[:0], themes[:0])
    return _applied(fit(is_fitted), texts, held_out, threads, advance)


def _learn_subjects(snapshot: Snapshot, texts: Texts, examples: Examples, threads: int, advance: Advance) -> _Learnt:
    """Fit on the user's examples. They are few, so each is held out in its turn."""
    own = examples.labels.only(examples.is_own)
    labels = own.themes.targets[own.themes.offsets[:-1]]
    own = own.only(first_of_each(labels, title_hashes(snapshot, own.articles), _MAX_OF_A_SUBJECT))
    subjects = Subjects(texts, own, examples.subjects, examples.other)
    guesses = (np.repeat(column, np.diff(own.themes.offsets)) for column in subjects.cross_validate())
    held_out = _HeldOut(*own.rows(), *guesses)
    is_measured = np.isin(held_out.label, np.append(examples.subjects, examples.other))
    held_out = _HeldOut(*(column[is_measured] for column in held_out))
    return _applied(subjects.model(), texts, held_out, threads, advance)


def _predicted(model: Model, texts: Texts, articles: Array, threads: int) -> Predictions:
    """Choose the themes of a few articles, and score only their categories."""
    categories = np.unique(texts.categories_of(articles, texts.is_used | texts.is_hint)[0])
    return model.predict(articles, model.category_scores(categories, threads), threads, ignore_progress)


def _applied(model: Model, texts: Texts, held_out: _HeldOut, threads: int, advance: Advance) -> _Learnt:
    scores = model.category_scores(np.arange(len(texts.is_used)), threads)
    predictions = model.predict(np.arange(len(texts.is_namesake)), scores, threads, advance)
    return _Learnt(predictions, {str(theme): scores[:, n] for n, theme in enumerate(model.themes)}, held_out)


def _margins(claims: Predictions, other: int) -> dict[str, Array]:
    """Give each article the subject that takes it or comes nearest, and its lead. That is negative for a miss."""
    is_missed = claims.theme == other
    return {
        "theme": np.where(is_missed, claims.runner_up, claims.theme),
        "margin": np.where(is_missed, -claims.lead, claims.lead),
    }


def _claimed(covering: _Learnt, claims: _Learnt, examples: Examples) -> _Learnt:
    """Let the subjects take their articles from the themes that cover everything."""
    broad, narrow = covering.predictions, claims.predictions
    is_claimed = np.isin(narrow.theme, examples.subjects)
    has_broad = (narrow.runner_up == examples.other) & (broad.theme != NO_THEME)
    narrow = narrow._replace(runner_up=np.where(has_broad, broad.theme, narrow.runner_up))
    is_subject = claims.held_out.label != examples.other
    return _Learnt(
        Predictions(*(np.where(is_claimed, *pair) for pair in zip(narrow, broad, strict=True))),
        claims.category_scores | covering.category_scores,
        _HeldOut(*(np.append(a, b[is_subject]) for a, b in zip(covering.held_out, claims.held_out, strict=True))),
    )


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
