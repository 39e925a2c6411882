import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import cli, tree_bytes
from tests.older_tools.hourly import cut, lines_of, plain_count, plain_title, put
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.base.resources import Resources
from wiki_attention.older_tools import count_files, join_files, sorted_runs, sum_counts

BIRDS = {
    "Grey-eared": [1, 1, 1],
    "Grey_eared-pheasant": [1],
    "Grey-eared_Pheasant": [2],
    "Grey_Eared_Pheasant": [2, 1, 5],
}


def joined(folder, inputs, **options):
    join_files(folder / "out.txt", inputs, **{"raw": True, **options})
    return lines_of(folder / "out.txt")


def test_hours_join_into_days_and_days_into_sums(tmp_path):
    for hour in range(3):
        lines = [f"en {title} {counts[hour]} 99" for title, counts in BIRDS.items() if hour < len(counts)]
        put(tmp_path, f"20071210-0{hour}0000", "de Grey-eared 7 0", *lines)
    cli("pagecounts", "join", "-r", "join-20071210.txt", "pagecounts-20071210-??????.gz", cwd=tmp_path)
    day = lines_of(tmp_path / "join-20071210.txt")
    assert day == [" ".join(map(str, [title, *BIRDS[title]])) for title in sorted(BIRDS)]

    put(tmp_path, "join-20071211.txt", "Zebra 4", "Grey-eared 20 30")
    cli("pagecounts", "join", "-i", "-s", "join-200712.txt", "join-200712??.txt", cwd=tmp_path)
    assert lines_of(tmp_path / "join-200712.txt") == [
        "Grey-eared 53", "Grey-eared_Pheasant 2", "Grey_Eared_Pheasant 8", "Grey_eared-pheasant 1", "Zebra 4"
    ]  # fmt: skip


def test_sum_is_a_filter_that_keeps_the_order():
    done = cli("pagecounts", "sum", stdin="\ufeffZ 1 2\r\n\nÉ\t10  20 \nA one\nZ 5\nB", status=1)
    assert done.stdout == "Z 3\nÉ 30\nZ 5\n"
    assert "2; the first is line 4" in done.stderr


def test_spellings_are_one_title_with_one_count_an_hour(tmp_path):
    spellings = [b"Caf%C3%A9", b"Caf%c3%a9", b"Caf%E9", "Café".encode(), b"Caf\xe9", b"caf%u00E9_"]
    files = [
        put(
            tmp_path, "20120101-010000", *(b"en %s 1 0" % each for each in spellings), "en.m Café 10 0", "en A%0Ab 1 0"
        ),
        put(tmp_path, "20120101-020000", "en C++ 2 0", "en Café 3 0", "en Sea otter 2 0"),
    ]
    assert joined(tmp_path, files) == ["A\ufffdb 1", "C++ 2", "Café 16 3", "Sea_otter 2"]
    assert "Café 6 3" in joined(tmp_path, files, desktop=True)
    assert joined(tmp_path, files, as_logged=True) == [
        "A%0Ab 1", "C++ 2", "Caf%C3%A9 1", "Caf%E9 1", "Caf%c3%a9 1", "Café 12 3", "Sea_otter 2", "caf%u00E9_ 1"
    ]  # fmt: skip


def test_wiktionary_keeps_small_letters(tmp_path):
    file = put(tmp_path, "20120101-010000", "en.d Polish 1 0", "en.d polish 2 0", "en polish 4 0")
    assert joined(tmp_path, file, project="en.d") == ["Polish 1", "polish 2"]


def test_the_fuller_file_counts_once_and_a_cut_one_not_at_all(tmp_path, messages):
    folder = tmp_path / "files"
    put(folder, "20120101-010000", "en A 8 123456789")
    put(folder, "20120101-010001", "en A 9 0")
    cut(put(folder, "20120101-020000", *(f"en A{n} 1 0" for n in range(9999))))
    cut(put(folder, "20120101-040000", "en A 1000 0"))
    put(folder, "20120101-040001", "en A 1 0")
    before = tree_bytes(folder)
    with pytest.raises(WikiAttentionError, match=r"(?s)020000.gz: cut.*040000.gz: cut"):
        joined(tmp_path, [folder, folder / "pagecounts-20120101-010001.gz"], reporter=messages)
    assert lines_of(tmp_path / "out.txt") == ["A 9 1"]
    assert "010000.gz: left out" in messages.text
    assert "the hour ending 2012-01-01 03:00" in messages.text
    assert tree_bytes(folder) == before


def test_redirects_fold_along_chains_but_not_loops(tmp_path, messages):
    redirects = put(tmp_path, "redirects.txt", "A B", "B C", "X Y", "Y X", "W X", "", "É\tA")
    file = put(tmp_path, "20120101-010000", *(f"en {t} {2**n} 0" for n, t in enumerate(["%C3%A9", *"ABCWXYb"])))
    expected = ["C 143", "W 16", "X 32", "Y 64"]
    assert joined(tmp_path, file, redirects=redirects, reporter=messages) == expected
    assert "loop keep their own counts (3)" in messages.text

    join_files(tmp_path / "day.gz", file, raw=True, as_logged=True)
    assert joined(tmp_path, tmp_path / "day.gz", raw=False, summed=True, redirects=redirects) == expected
    sum_counts(tmp_path / "day.gz", tmp_path / "sums.txt", redirects=redirects)
    assert lines_of(tmp_path / "sums.txt") == expected


def test_mistakes_lose_nothing(tmp_path):
    first, second = (put(tmp_path, f"20120101-0{hour}0000", "en A 1 0") for hour in (1, 2))
    day = put(tmp_path, "day.txt", "A 1")
    before = tree_bytes(tmp_path)
    with pytest.raises(UsageError, match="first argument is the file to write"):
        join_files(first, second, raw=True)
    with pytest.raises(UsageError, match="one of the inputs"):
        join_files(day, tmp_path / "*.txt", raw=False)
    with pytest.raises(WikiAttentionError, match="join -r"):
        join_files(day, first, raw=False)
    with pytest.raises(WikiAttentionError, match="not `code title views bytes`"):
        join_files(tmp_path / "out.txt", day, raw=True)
    with pytest.raises(UsageError, match="no such file"):
        join_files(day, tmp_path / "absent*", raw=True)
    with pytest.raises(UsageError, match="line 1: not `source target`"):
        join_files(day, first, raw=True, redirects=second)
    assert "either -r or -i" in cli("pagecounts", "join", day, first, status=2).stderr
    assert tree_bytes(tmp_path) == before


def test_a_sum_past_the_limit_is_refused(tmp_path):
    with pytest.raises(WikiAttentionError, match="limit"):
        joined(tmp_path, put(tmp_path, "big.txt", *[f"A {10**18 - 1}"] * 20), raw=False, summed=True)


ROWS = st.tuples(
    st.text("ab_é!\x01", min_size=1, max_size=11), st.lists(st.integers(0, 10**12), min_size=1, max_size=3)
)


@given(st.lists(st.lists(ROWS, max_size=30), min_size=1, max_size=12), st.booleans(), st.integers(1, 3))
def test_any_amount_of_spilling_gives_the_plain_result(files, summed, threads):
    expected = defaultdict(list)
    for title, counts in (row for rows in files for row in rows):
        expected[title] += counts
    with (
        tempfile.TemporaryDirectory() as name,
        mock.patch.multiple(sorted_runs, _FAN_IN=3, _BATCH_BYTES=90, _SPOOLED_BYTES=50, _LARGEST_SORT=100),
        mock.patch.object(count_files, "_CHUNK_BYTES", 64),
    ):
        folder = Path(name)
        paths = [
            put(folder, f"day{n}", *(" ".join(map(str, [t, *c])) for t, c in rows)) for n, rows in enumerate(files)
        ]
        result = joined(folder, paths, raw=False, summed=summed, resources=Resources(threads))
        assert len(list(folder.iterdir())) == len(files) + 1
    assert result == [
        " ".join(map(str, [title, *([sum(expected[title])] if summed else expected[title])]))
        for title in sorted(expected)
    ]


def test_real_files_give_an_independent_count(real, tmp_path):
    files = sorted((real / "hourly/pagecounts-raw/2012").rglob("pagecounts-2012102*"))
    logged, normal = Counter(), Counter()
    for (_, title), views in plain_count(files).items():
        logged[title.decode()] += views
        normal[plain_title(title)] += views
    assert joined(tmp_path, files, summed=True, as_logged=True) == [f"{t} {logged[t]}" for t in sorted(logged)]
    assert joined(tmp_path, files, summed=True) == [f"{t} {normal[t]}" for t in sorted(normal)]
