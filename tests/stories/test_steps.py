"""The three steps by themselves: bursts, the score of a pair, and the merge."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from wiki_attention.stories.bursts import DAYS_BEFORE, MOST_A_DAY, NO_BURSTS, follow_bursts
from wiki_attention.stories.finding import Counts, find_bursts
from wiki_attention.stories.merge import Pairs, merge
from wiki_attention.stories.pairs import likely_pairs, with_shared_partners
from wiki_attention.stories.story import naming_page, opening_day


def follow(views, *cuts):
    bursts = NO_BURSTS
    for first, stop in itertools.pairwise([DAYS_BEFORE, *cuts, len(views)]):
        bursts = follow_bursts(bursts, views[:stop], views[:stop, 0] * 0, range(first, stop))
    return bursts


def page(extra, days=400):
    return (1000.0 + np.pad(extra, (100, days - 100 - len(extra))))[:, None]


def test_bursts_are_the_same_however_the_days_are_cut():
    views = 1000 * np.random.default_rng(0).lognormal(0, 1, (200, 30))
    views[120:123] = np.nan
    whole = follow(views)
    assert len(whole.pages) > 100
    np.testing.assert_equal(follow(views, 90, 121, 122, 170), whole)


@pytest.mark.parametrize(
    ("extra", "spans"),
    [
        pytest.param(1e5 * 0.975 ** np.arange(200), [(100, 239)], id="slow fade"),
        pytest.param(np.full(300, 5e4), [(100, 170)], id="new level"),
        pytest.param([1e4, 1e5, 5e4], [(100, 103)], id="late at night"),
        pytest.param([1e4, 1e4, 1e4, 1e5], [(100, 103), (103, 104)], id="new leap"),
        pytest.param([*[1e4] * 10, 1.7e4, 3e4], [(100, 111), (111, 112)], id="leap over two days"),
        pytest.param([1e4, *[1e3] * 40], [(100, 135)], id="long low tail"),
        pytest.param([1e5, np.nan, 5e4], [(100, 103)], id="missing day"),
        pytest.param([1e5, *[np.nan] * 20, 5e4], [(100, 101), (121, 122)], id="missing weeks"),
    ],
)
def test_a_burst_s_days(extra, spans):
    bursts = follow(page(extra))
    assert list(zip(bursts.starts, bursts.stops, strict=True)) == spans


def test_a_day_keeps_only_its_largest_bursts():
    views = np.hstack([page([1e4 + number], 110) for number in range(2 * MOST_A_DAY)])
    assert follow(views).pages.tolist() == list(range(2 * MOST_A_DAY - 1, MOST_A_DAY - 1, -1))


@dataclass
class Facts:
    names: list
    marks: object

    def titles(self):
        return self.names

    english_titles = titles

    def descriptions(self):
        return [None] * len(self.names)

    def categories(self):
        return [[]] * len(self.names)

    def links(self):
        return None if self.marks is None else sparse.csr_array(self.marks)

    def have_links(self):
        return np.full(len(self.names), self.marks is not None)


def groups(titles, views, links=None):
    """Give the stories of some pages, each of which has one burst."""
    titles, counts = np.array(titles), Counts(np.arange(len(titles)), 700_000, views, np.zeros(len(views)))
    curves, evidence, _ = find_bursts(
        counts,
        range(DAYS_BEFORE, len(views)),
        NO_BURSTS,
        lambda pages: Facts(list(titles[pages]), None if links is None else links[np.ix_(pages, pages)]),
    )
    number, pairs = {key: at for at, key in enumerate(curves.bursts)}, likely_pairs(evidence)
    ends = (np.array([number[key] for key in keys], int) for keys in pairs[:2])
    labels = merge(with_shared_partners(Pairs(*ends, *pairs[2:]), len(number)), curves.sums(curves.excess))
    return sorted(sorted(titles[curves.pages[labels == label]]) for label in set(labels))


def test_links_sort_out_a_crowded_day_whose_curves_cannot():
    rng, titles = np.random.default_rng(0), [f"{story}{number}" for story in "ABCD" for number in range(4)]
    views = np.hstack([page(rng.uniform(2e4, 9e4) * 0.5 ** np.arange(20), 140) for _ in titles])
    views *= rng.lognormal(0, 0.15, views.shape)
    links = np.kron(np.eye(4), np.ones((4, 4))) - np.eye(16)
    true = [titles[first : first + 4] for first in range(0, 16, 4)]
    assert groups(titles, views, links) == true != groups(titles, views)


@pytest.mark.parametrize(("shared", "stories"), [(True, 1), (False, 2)])
def test_pages_that_are_read_for_the_same_weeks_join_if_they_share_their_small_changes(shared, stories):
    rng, days = np.random.default_rng(0), np.arange(30)
    cup, striker = page(np.full(30, 1e5), 160), page(3e4 * (1 + (days % 5 == 4) / 3) * (days > 1), 160)
    noise = rng.lognormal(0, 0.15, (160, 2))
    assert len(groups(["Cup", "Striker"], np.hstack([cup, striker]) * (noise[:, :1] if shared else noise))) == stories


def test_a_pair_that_would_not_join_alone_joins_in_a_large_story():
    def is_one_story(count, shape=1):
        later, earlier = np.tril_indices(count, -1)
        pairs = Pairs(later, earlier, np.full(len(later), 3.0), np.full(len(later), shape))
        return len(set(merge(with_shared_partners(pairs, count), np.ones(count)))) == 1

    assert is_one_story(8) and not is_one_story(2) and not is_one_story(8, shape=0.1)


def last_odds(*pages):
    """Give the odds between the last two pages, whose bursts are the last to begin."""
    counts = Counts(np.arange(len(pages)), 700_000, np.hstack(pages), np.zeros(140))
    facts = Facts([f"P{number}" for number in range(len(pages))], None)
    return likely_pairs(find_bursts(counts, range(DAYS_BEFORE, 140), NO_BURSTS, lambda _: facts)[1]).odds[-1]


def test_the_same_likeness_counts_for_less_on_a_crowded_day():
    pair = [page(np.append(np.zeros(10), height), 140) for height in (5e4, 9e4)]
    assert last_odds(*pair) > 2 * last_odds(*[page(np.full(30, 1e4), 140)] * 48, *pair)


def test_to_have_had_no_readers_counts_for_less_when_many_had_none():
    known, unread = page([5e4], 140), page([5e4], 140) - 1000
    assert last_odds(*[known] * 20, unread) > 3 * last_odds(*[unread] * 19, known, unread)


def test_a_day_of_the_year_is_no_story():
    views = np.hstack([page([5e4], 140)] * 2)
    assert groups(["January_24", "September_11_attacks"], views) == [["September_11_attacks"]]


def test_quiet_days_have_no_stories():
    assert groups(["Quiet"], page([])) == []


@pytest.mark.parametrize("seed", range(20))
def test_the_merge_equals_average_linkage_one_step_at_a_time(seed):
    rng = np.random.default_rng(seed)
    # Odds at the limit would tie, and either order of joining would be right.
    sizes, table = rng.pareto(1, 25) + 1, np.tril(rng.uniform(0, 0.9, (25, 25)) * (rng.random((25, 25)) < 0.4), -1)
    odds = table / (1 - table)
    joined, both = [[number] for number in range(25)], (odds + odds.T) * np.outer(sizes, sizes)
    while len(joined) > 1:
        average, one, other = max(
            (both[np.ix_(a, b)].sum() / sizes[a].sum() / sizes[b].sum(), a, b) for a in joined for b in joined if a < b
        )
        if average < 1:
            break
        joined = [group for group in joined if group not in (one, other)] + [sorted(one + other)]
    labels = merge(Pairs(*np.nonzero(table), odds[table > 0], odds[table > 0] * 0), sizes)
    assert sorted(joined) == sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


def test_one_sure_pair_does_not_outweigh_many_unlisted_ones():
    later, earlier = np.tril_indices(12, -1)
    pairs = Pairs(np.append(later, 12), np.append(earlier, 0), np.full(len(later) + 1, 1e9), np.ones(len(later) + 1))
    labels = merge(pairs, np.array([1, *[10] * 11, 5]))
    assert len(set(labels[1:12])) == 1 and labels[12] != labels[1]


def test_names_and_opening_days():
    titles, peaks = ["Striker", "2022_Cup", "Keeper"], np.array([5, 1, 9])
    assert naming_page(titles, np.array([100, 40, 50]), peaks, 2022) == 1
    assert naming_page(titles, np.array([100, 10, 50]), peaks, 2022) == 2
    assert naming_page(["1._FC_Union", "64th_Awards", "Singer"], np.array([100, 40, 50]), peaks, 2022) == 1
    assert opening_day(np.array([1, 5, 20, 100, 50])) == 2
