"""The odds that two bursts belong to one story.

The log odds are a weighted sum of the evidence, and then rise with the partners that the two have in common.
`python -m bench.stories.fit` fits the weights, and docs/reference/stories.md has the method.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse

from wiki_attention.stories.evidence import Evidence
from wiki_attention.stories.merge import NO_PAIRS, Pairs

WEIGHTS = {
    "prior": -1.30,
    "shape": 1.94,
    "words": 3.54,
    "new_article": 0.81,
    "wiggles": 8.50,
    "steps": 6.68,
    "bends": 3.17,
    "crowd": -1.06,  # The more bursts there are, the more of them look alike by chance.
    "links": 7.5,
    "links_known": -2.0,  # Where the links of both pages are known, to share none counts against them.
}
_LEAST_ODDS = 1 / 9  # A less likely pair is not kept, and counts as 0.
_ALONE, _PARTNERS = -3.75, 2.5  # Added to the log odds, the second times the logarithm of 1 + the shared partners.


def likely_pairs(evidence: Iterable[Evidence], weights: Mapping[str, float] = WEIGHTS) -> Pairs:
    """Weigh the evidence on some pairs, and keep the likely ones."""
    found = [NO_PAIRS]
    for later, earlier, terms in evidence:
        odds = np.exp(weights["prior"] + sum(weights[name] * values for name, values in terms.items()))
        found.append(Pairs(later, earlier, odds, terms["shape"]).take(odds >= _LEAST_ODDS))
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def with_shared_partners(pairs: Pairs, count: int) -> Pairs:
    """Correct the odds between some of `count` bursts by the number of others that are likely to be with both.

    Two pages often rise together by chance, but seldom a dozen, so a pair needs less evidence of its own in a large
    story than alone. Partners count by the pair's shape, or they would chain a subject's successive news together.
    """
    later, earlier, odds, shapes = pairs
    if not len(odds):
        return pairs
    chances = sparse.csr_array((odds / (1 + odds), (later, earlier)), shape=(count, count))
    chances += chances.T
    shared = (chances @ chances).sorted_indices()[later, earlier]
    return pairs._replace(odds=odds * np.exp(_ALONE + _PARTNERS * np.log1p(shapes * shared)))
