import bz2
import json
import re
import zlib
from collections import Counter, defaultdict
from datetime import date

import numpy as np
import pytest

from bench.corpus.generate import Recipe, generate
from bench.corpus.kernel import shuffle, unshuffle
from bench.corpus.shape import Shape
from bench.corpus.streams import Bzip2Stream, bzip2_blocks
from bench.corpus.wiki import SEEDS

pytestmark = pytest.mark.slow

VALUE = re.compile(rb"'(?:[^'\\]|\\.)*'|[^,]+", re.S)


def one_stream(path):
    decoder = bz2.BZ2Decompressor()
    text = decoder.decompress(path.read_bytes())
    assert decoder.eof
    assert not decoder.unused_data
    return text


def view_rows(corpus, period):
    [path] = corpus.rglob(f"pageviews-{period}-user.bz2")
    for line in one_stream(path).decode().splitlines():
        project, title, page_id, access, total, encoded = line.split(" ")
        counts = {ord(letter) - 64: int(n) for letter, n in re.findall(r"(\D)(\d+)", encoded)}
        assert sum(counts.values()) == int(total) > 0
        if project == "en.wikipedia":
            yield title, page_id, access, counts


def table(corpus, name):
    [path] = corpus.rglob(f"*-{name}.sql.gz")
    decoder = zlib.decompressobj(31)
    text = decoder.decompress(path.read_bytes())
    assert decoder.eof
    assert not decoder.unused_data
    rows = [VALUE.findall(line[1:-2]) for line in text.split(b"\n") if line.startswith(b"(")]
    assert {len(row) for row in rows} == {text.count(b"\n  `")}
    return [[re.sub(rb"\\(.)", rb"\1", v[1:-1]) if v[:1] == b"'" else v for v in row] for row in rows]


def unquoted(title):
    return re.sub(r"\\(.)", r"\1", title[1:-1]) if title.startswith('"') else title


@pytest.mark.parametrize("size", [1, 2, 7, 64, 1000, 4097])
def test_shuffle_is_a_permutation_that_unshuffle_undoes(size):
    shuffled = [shuffle(987654321, number, size) for number in range(size)]
    assert sorted(shuffled) == list(range(size))
    assert [unshuffle(987654321, number, size) for number in shuffled] == list(range(size))


@pytest.mark.usefixtures("corpus")
def test_pieces_join_into_one_bzip2_stream(tmp_path):
    rng = np.random.default_rng(0)
    texts = [rng.integers(97, 105, size, np.uint8) for size in (5, 0, 2_000_000, 30_000, 1, 700)]
    stream = Bzip2Stream(tmp_path / "joined.bz2")
    for text in texts:
        for blocks in bzip2_blocks(text):
            stream.append(blocks)
    stream.close()
    assert one_stream(tmp_path / "joined.bz2") == b"".join(texts)


@pytest.mark.parametrize("month", ["2012-06", "2024-01"])
def test_the_truth_is_the_sum_of_the_lines(corpus, month):
    views = Counter()
    for *_, counts in view_rows(corpus, month.replace("-", "")):
        views.update({f"{month}-{day:02}": count for day, count in counts.items()})
    truth = json.loads((corpus / "truth.json").read_text())["views"]
    assert views == {day: count for day, count in truth.items() if day.startswith(month)}


@pytest.mark.parametrize("month", ["201206", "202401"])
def test_rows_are_sorted_and_distinct(corpus, month):
    keys = [f"{unquoted(title)} {page_id} {access}" for title, page_id, access, _ in view_rows(corpus, month)]
    assert keys == sorted(set(keys))


def test_the_old_month_has_no_ids_and_no_mobile(corpus):
    assert {(page_id, access) for _, page_id, access, _ in view_rows(corpus, "201206")} == {("null", "desktop")}


@pytest.mark.parametrize("day", [1, 15, 28, 31])
def test_daily_files_agree_with_the_monthly_one(corpus, day):
    monthly = [(*key, counts[day]) for *key, counts in view_rows(corpus, "202401") if day in counts]
    assert monthly == [(*key, sum(hours.values())) for *key, hours in view_rows(corpus, f"202401{day:02}")]


def test_a_viewed_title_carries_its_own_id_or_its_targets(corpus):
    ids = {title.decode(): int(page_id) for page_id, ns, title, *_ in table(corpus, "page") if ns == b"0"}
    targets = {int(source): title.decode() for source, _, title, *_ in table(corpus, "redirect")}
    carried = Counter()
    for title, page_id, _, _ in view_rows(corpus, "202401"):
        if page_id != "null" and title != "-" and ":" not in title:
            own = ids[unquoted(title)]
            assert int(page_id) == own or int(page_id) == ids[targets[own]]
            carried[own in targets, int(page_id) == own] += 1
    assert carried[True, False] > 10 * carried[True, True] > 0


def test_link_targets_are_in_title_order_with_distinct_ids(corpus):
    rows = table(corpus, "linktarget")
    titles = [(int(ns), title) for _, ns, title in rows]
    assert titles == sorted(set(titles))
    assert len({row[0] for row in rows}) == len(rows)


def test_the_built_in_seeds_reach_most_articles_within_ten_steps(corpus):
    names = {target: title for target, ns, title in table(corpus, "linktarget") if ns == b"14"}
    pages = {page_id: (ns, title, redirect) for page_id, ns, title, redirect, *_ in table(corpus, "page")}
    hidden = {page_id for page_id, name, *_ in table(corpus, "page_props") if name == b"hiddencat"}
    members = defaultdict(set)
    for page_id, *_, target in table(corpus, "categorylinks"):
        members[names[target]].add(page_id)
    level, reached = {seed.encode() for seed in SEEDS}, set()
    assert level <= set(members)
    for _ in range(11):
        found = set().union(*(members[name] for name in level)) - reached - hidden
        reached |= found
        level = {pages[page_id][1] for page_id in found if pages[page_id][0] == b"14"}
    articles = {page_id for page_id, (ns, _, redirect) in pages.items() if (ns, redirect) == (b"0", b"0")}
    assert 0 < len(articles - reached) < 0.15 * len(articles)
    assert level


@pytest.mark.usefixtures("corpus")
def test_seed_and_shape_decide_the_data(tmp_path):
    def month(name, **options):
        generate(tmp_path / name, Recipe(1e-4, [date(2024, 2, 1)], sql=False, neighbours=False, **options))
        return next((tmp_path / name).rglob("*.bz2")).read_bytes()

    first = month("first")
    assert month("again") == first
    assert month("seed", seed=2) != first
    assert month("shape", shape=Shape(skew=0.8)) != first


def test_links_have_hubs_and_navigation_boxes(corpus):
    ids = {title: page_id for page_id, ns, title, *_ in table(corpus, "page") if ns == b"0"}
    pages = {target: ids.get(title) for target, ns, title in table(corpus, "linktarget") if ns == b"0"}
    links = {(source, pages[target]) for source, ns, target in table(corpus, "pagelinks") if pages.get(target)}
    linked = sorted(Counter(target for _, target in links).values())
    assert linked[-1] > 50 * linked[len(linked) // 2]
    assert sum((target, source) in links for source, target in links) > 0.1 * len(links)


def test_talk_pages_share_the_titles_of_articles(corpus):
    rows = table(corpus, "page")
    articles = {title for _, ns, title, redirect, *_ in rows if (ns, redirect) == (b"0", b"0")}
    assert articles - {title for _, ns, title, *_ in rows if ns == b"1"} == {b"Main_Page"}
