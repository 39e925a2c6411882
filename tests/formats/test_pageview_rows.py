import re

import pytest

from wiki_attention.base.errors import DamagedFileError

GOOD = b"en.wikipedia Zebra 7 desktop 1 A1\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (rb"Otter 10 desktop 15 A2[3\1]2^3_4", (b"Otter", 10, {1: 2, 27: 3, 28: 1, 29: 2, 30: 3, 31: 4})),
        (b"Otter null mobile-app 2 Z2", (b"Otter", 0, {26: 2})),
        (b"1984 mobile-web 70000 B70000", (b"1984", 0, {2: 70_000})),
        (b"desktop desktop 1 A1\r", (b"desktop", 0, {1: 1})),
        (b"null 5 desktop 1 A1", (b"null", 5, {1: 1})),
        (rb'"\"Weird_Al\"_Yankovic" 3 desktop 1 A1', (b'"Weird_Al"_Yankovic', 3, {1: 1})),
        (rb'"\"" 3 desktop 1 A1', (b'"', 3, {1: 1})),
        (b'"Heroes" 3 desktop 1 A1', (b'"Heroes"', 3, {1: 1})),
        (b'"Heroes"_(song) 3 desktop 1 A1', (b'"Heroes"_(song)', 3, {1: 1})),
        (b'"Sea otter" 3 desktop 1 A1', (b"Sea otter", 3, {1: 1})),
        (b"Sea\xc2\xa0otter\xff 3 desktop 1 A1", (b"Sea\xc2\xa0otter\xff", 3, {1: 1})),
        (b"Segment\n\n mobile-app 1 V1", (b"Segment\n\n", 0, {22: 1})),
        (b"One\ntwo 12 desktop 1 A1", (b"One\ntwo", 12, {1: 1})),
    ],
)
def test_a_row_is_read(read_rows, line, expected):
    rows, report = read_rows(b"en.wikipedia " + line + b"\n" + GOOD)
    assert rows == [expected, (b"Zebra", 7, {1: 1})]
    assert (report.unreadable_lines, report.miscounted_rows) == (0, 0)
    assert report.totals.sum() == sum(expected[2].values()) + 1


@pytest.mark.parametrize(
    "line",
    [
        b"Cut",
        b"Otter 10 desktop 5",
        b"Otter 10 desktop five A5",
        b"Otter abcd desktop 5 A5",
        b"Otter 99999999999 desktop 5 A5",
        b"Otter 10 desktop 5 A2B",
        b"Otter 10 desktop 5 A2b3",
        b"Otter 10 desktop 5 A2_3",  # April has no 31st.
        b"Otter 10 desktop -5 A-5",
        b"Otter 10 desktop 5 A99999999999999999999",
    ],
)
def test_an_unreadable_row_is_counted_and_adds_nothing(read_rows, line):
    rows, report = read_rows(b"en.wikipedia " + line + b"\n" + GOOD, days=30)
    assert (len(rows), report.unreadable_lines, report.totals.sum()) == (1, 1, 1)
    assert report.examples == ["en.wikipedia " + line.decode()]


def test_a_cut_row_does_not_swallow_the_next_wiki_s(read_rows):
    rows, report = read_rows(GOOD + b"en.wikipedia Zoo\nen.wikiquote 1984 desktop 5 A5\nen.wikipedia2 A desktop 1 A1\n")
    assert (len(rows), report.unreadable_lines) == (1, 1)


def test_a_daily_file_sums_its_hours_and_needs_no_last_line_feed(read_rows):
    rows, report = read_rows(b"en.wikipedia A 1 desktop 5 A2X3\nen.wikipedia B 2 desktop 1 Y1\n" + GOOD[:-1], days=1)
    assert (rows, report.unreadable_lines) == ([(b"A", 1, {1: 5}), (b"Zebra", 7, {1: 1})], 1)


@pytest.mark.parametrize("text", [b"en Otter 3 0\nen.m Otter 2 0\n", b"<html>\n", b"en.wikipedia Otter 3 0\n"])
def test_another_format_is_an_error_and_not_zero(read_rows, text):
    with pytest.raises(DamagedFileError, match="not pageview_complete rows"):
        read_rows(text)


def test_every_real_excerpt_is_read_as_a_regular_expression_reads_it(read_rows, real):
    row = re.compile(rb"^([a-z-]+\.wik[a-z]+) ([^ ]*) (?:(\d+) |null )?(?:desktop|mobile-\w+) (\d+) (\S+)$", re.M)
    files = sorted((real / "pageview_complete").glob("*/*.txt"))
    assert len(files) == 6
    for file in files:
        text = file.read_bytes()
        matches = row.findall(text)
        assert len(matches) == len(re.findall(rb"^[a-z-]+\.wik[a-z]+ ", text, re.M))
        for project in {match[0] for match in matches}:
            expected = [
                (
                    title[1:-1].replace(b'\\"', b'"') if re.fullmatch(rb'".*\\".*"', title) else title,
                    int(page_id or 0),
                    {letter[0] - 64: int(count) for letter, count in re.findall(rb"(\D)(\d+)", counts)},
                )
                for code, title, page_id, _, counts in matches
                if code == project
            ]
            rows, report = read_rows(text, project.decode())
            assert rows == expected
            # The one line of a made-up wiki follows an English row.
            assert report.unreadable_lines == (file.name == "sample.txt" and project == b"en.wikipedia")
