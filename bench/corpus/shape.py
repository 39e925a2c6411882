"""The proportions that can be varied to make inputs that nothing was tuned to."""

from typing import NamedTuple


class Shape(NamedTuple):
    """The defaults resemble English Wikipedia."""

    skew: float = 1.0
    """The exponent of the Zipf law of views."""
    traffic: float = 1.0
    """A factor on every page's views."""
    junk: float = 1.0
    """A factor on the number of requests for titles that are no page."""
    categories: float = 6.0
    """The mean number of topical categories of an article."""
    depth: float = 5.0
    """The commonest distance from a category to its nearest seed."""
    drift: float = 0.15
    """The share of category links that lead to an unrelated subject."""
    ties: float = 0.24
    """The share of a category's further parents that are as near to a seed as its first one."""
    words: float = 1.0
    """A factor on the vocabulary: more words make titles compress worse."""
