"""Damaged input for every compiled scanner. `test_mutations.py` runs this file with NUMBA_BOUNDSCHECK=1.

Each case must end in a refusal, or in the numbers that a plain reading of the same bytes gives.
"""

import bz2
import gzip
import random
import re
from collections import Counter
from contextlib import suppress
from datetime import date
from io import BytesIO

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.kit.source import Wiki, row, sql_dump
from tests.robustness.mutations import mutants
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.resources import Resources
from wiki_attention.formats import snap_edits
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.count_lines import combine_lines, split_lines, tidy_lines
from wiki_attention.formats.hourly import HourReader, as_view_rows
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import join_spans, line_chunks, padded
from wiki_attention.formats.sql_dump import SqlDump
from wiki_attention.formats.title_spans import respell
from wiki_attention.ingest.snapshot_build import build_snapshot
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.view_file import ReadDump
from wiki_attention.sources.folder import FolderSource
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.view_records import pack_records

MAX_COUNT = 2**32 - 1


def test_an_index_past_the_end_is_caught():
    with pytest.raises(IndexError):
        join_spans(np.zeros(8, np.uint8), np.array([4]), np.array([9]))
    with pytest.raises(IndexError):  # A read of eight bytes at once, in text that lacks its padding.
        split_lines(np.frombuffer(bytearray(b"x" * 43), np.uint8))


def found_in(folder, name, content):
    (folder / name).write_bytes(content)
    return FolderSource(folder).find(name)


VIEWS = "\n".join(
    [
        row("Otter", 4, {1: 7}, project="de.wikipedia"),
        row('"\\"Weird_Al\\"_Yankovic"', 12, {1: 3, 24: 2000}),
        row("-", 10, {2: 1}),
        "en.wikipedia Caf%C3%A9 desktop 5 A2C3",
        row("Otter", 10, {1: 5, 2: 70000, 9: 1}),
        row("Otter", None, {3: 4}, "mobile-app"),
        row("Otters", 10, {1: 600}, "mobile-web"),
        row("Zoë_%u00e9", 2**31, {20: 1}),
        row("Loutre", 4, {1: 9}, project="fr.wikipedia"),
        "",
    ]
).encode()
VIEW_ROW = re.compile(
    rb'en\.wikipedia (?:"[^ \n]*[^" \n] [^\n]*"|[^ ]*) (?:null |(\d{1,18}) )?'
    rb"(?:desktop|mobile-web|mobile-app) (\d{1,18}) ((?:[A-_]\d{1,18})+)[ \r]*\n"
)


def plain_views(text, letters):
    """Views by letter, and how many of the wiki's lines gave none."""
    views, unread = np.zeros(letters, np.int64), 0
    for start in re.finditer(rb"^en\.wikipedia ", text, re.M):
        match = VIEW_ROW.match(text + b"\n", start.start())
        pairs = [(pair[0] - 65, int(pair[1:])) for pair in re.findall(rb"[A-_]\d+", match[3])] if match else []
        counts = [count for _, count in pairs]
        if (
            not match
            or re.search(rb"\n([a-z0-9.-]*\.wik[a-z0-9-]*|wiki[a-z0-9-]*) ", match[0])
            or max(int(match[1] or 0), *counts, sum(counts) * (letters == 24)) > MAX_COUNT
            or int(match[2]) > 31 * MAX_COUNT
            or max(pairs)[0] >= letters
        ):
            unread += 1
            continue
        for letter, count in pairs:
            views[letter] += count
    return views, unread


def ingest(folder, text, days):
    target = folder / "stored.parquet"
    dump = ViewDump(
        agent="user",
        period=Month.of(days[0]) if days[1:] else days[0],
        file=found_in(folder, "views.bz2", bz2.compress(text)),
    )
    ReadDump(dump, "en.wikipedia", (), Resources(1, tempdir=folder)).write(target)
    with target.open("rb") as file:
        return ViewFile(target).info, pq.read_table(file)


@pytest.mark.parametrize("days", [Month(2024, 2).days, [date(2024, 2, 1)]], ids=["monthly", "daily"])
def test_view_files(tmp_path, days):
    for text in mutants(VIEWS, 100):
        views, unread = plain_views(text, 24 if len(days) == 1 else len(days))
        expected = views.tolist() if len(days) > 1 else [views.sum()]
        try:
            info, table = ingest(tmp_path, text, days)
        except DamagedFileError:
            assert not 0 < max(expected) <= MAX_COUNT, text
            continue
        table.validate(full=True)
        assert [table[f"d{day.day:02}"].to_numpy().sum() for day in days] == expected, text
        assert np.sum(list(info.totals.values()), axis=0).tolist() == expected, text
        assert table["desktop"].to_numpy().sum() == sum(info.totals["desktop"]), text
        assert info.faults.get("unreadable_lines", 0) >= unread, text


def test_absurd_totals_do_not_wrap_round(tmp_path):
    text = b"en.wikipedia A 1 desktop 3 A1\n" + b"en.wikipedia B 2 desktop 999999999999999999 A1\n" * 10
    faults = ingest(tmp_path, text, [date(2024, 2, 1)])[0].faults
    assert (faults["miscounted_views"], faults["unreadable_lines"]) == (2, 10)


@pytest.mark.parametrize("threads", [1, 2])
def test_bzip2_containers(tmp_path, threads):
    # Repeats make blocks that are full, yet small enough for damage to hit their edges often.
    parts = [bytes(random.Random(size).choices(b"abc \n", k=50)) * size for size in (4200, 1, 2100)]
    whole = b"".join(parts)
    streams = [bz2.compress(part, 1) for part in parts]
    for content in mutants(b"".join(streams), 150):
        try:
            file = Bzip2File(found_in(tmp_path, "text.bz2", content))
            text = b"".join(piece for pieces in file.decode(file.whole, threads) for piece in pieces)
        except DamagedFileError:
            assert content != b"".join(streams)
            continue
        is_right = text == whole or text == bz2.decompress(content)
        assert is_right, content


SQL_VALUE = rb"'(?:[^'\\\n]|\\.)*'|[^,)\n]*"
SQL_ROW = re.compile(rb"^(?:--|/).*?$|\( ?(-?\d+|NULL), ?((?:%s)), ?(?:%s)\)" % (SQL_VALUE, SQL_VALUE), re.M | re.S)


@pytest.mark.parametrize("row_per_line", [False, True])
def test_sql_rows(tmp_path, row_per_line):
    rows = [{"id": 7**n, "title": f"It's_({n}),(\\", "cl_sortkey": b"\xff'\n"} for n in range(8)]
    valid = sql_dump("t", ["id", "title", "cl_sortkey"], rows, row_per_line).removesuffix(b"on 2024-02-01\n")
    header, insert, body = valid.partition(b"INSERT")
    path, accepted = tmp_path / "t.sql", 0
    for text in mutants(insert + body, 400):
        path.write_bytes(header + text)
        with suppress(DamagedFileError):
            batches = SqlDump(path).scan(
                lambda rows: (rows.numbers("id").tolist(), rows.strings("title")), numbers=("id",), texts=("title",)
            )
            ids = [number for numbers, _ in batches for number in numbers]
            plain = [-(2**63) if id == b"NULL" else int(id) for id, _ in SQL_ROW.findall(text) if id]
            assert ids == plain, text
            accepted += 1
    assert accepted > 20


@pytest.mark.parametrize("layout", [2019, 2026])
def test_snapshots(tmp_path, layout):
    wiki = Wiki()
    wiki.category("Otters", "Animals", hiddencat="")
    wiki.page("Otter", "Otters", "Zoë's", wikibase_item="Q200184")
    wiki.page("Main_Page", wikibase_item="Q5296")
    wiki.page("Mercury", "Animals", disambiguation="")
    wiki.redirect("Otters", "Otter")
    wiki.redirect("Loop", "Loop")
    wiki.page("Otter", "Animals", namespace=1)
    wiki.link("Otter", "Otters", "Mercury", "Nowhere")
    valid = {table: sql_dump(table, *content, layout == 2026) for table, content in wiki.tables(layout).items()}
    files = {table: tmp_path / f"{table}.sql" for table in valid}
    for table in valid:
        for other, content in valid.items():
            files[other].write_bytes(content)
        header, insert, body = valid[table].partition(b"INSERT")
        damaged = [*(header + text for text in mutants(insert + body, 20)), *mutants(valid[table], 10)]
        for number, text in enumerate(damaged):
            files[table].write_bytes(text)
            folder = tmp_path / f"{table}-{number}"
            try:
                build_snapshot(folder, Dumps(files, 1, float), None, wiki="w", date="", inputs=[], main_page=None)
            except WikiAttentionError as error:
                assert text != valid[table] and ".sql" in str(error)
                continue
            snapshot = Snapshot(folder)
            snapshot.articles.validate(full=True)
            assert len(snapshot.articles) == snapshot.info.counts["articles"]
            if table in ("categorylinks", "linktarget", "redirect"):
                assert snapshot.articles["title"].to_pylist() == ["Otter"], text


HOUR = (
    b'de Otter 3 9\nen "\\"A\\"_b" 2 0\nen Caf%C3%A9 2000 77\nen Two words 1 5\n'
    b"en a__%u00e9\xe9 4 0\nen.m Otter 5 0\nfr X 1 1\n"
)


def plain_hour(text, code):
    rows = (re.fullmatch(code + rb"(.*?) (\d{1,18}) \d{1,18}[ \r]*", line, re.S) for line in text.split(b"\n"))
    return sum(int(row[2]) for row in rows if row and row[1] and int(row[2]) <= MAX_COUNT)


@pytest.mark.parametrize(
    ("name", "codes", "code"),
    [("pageviews", ("en", "en.m"), rb"(?i:en|en\.m) "), ("pagecounts", (), rb"(?!\r)[^ ]* ")],
)
def test_hourly_files(tmp_path, name, codes, code):
    path, accepted = tmp_path / name, 0
    for text in [*mutants(HOUR, 400), b" t 1 0\n" * 500 + HOUR]:
        path.write_bytes(text)
        reader, views = HourReader(path, name, codes), 0
        with suppress(DamagedFileError):
            for rows in reader:
                respell(rows.text, rows.title_starts, rows.title_ends, Namespaces()).titles.validate(full=True)
                pack_records(as_view_rows(rows, desktop=True, mobile=True))
                views += rows.views.sum()
            assert views == reader.report.views == plain_hour(text, code), text
            accepted += 1
    assert accepted > 200


def test_gzip_containers(tmp_path):
    path = tmp_path / "pageviews.gz"
    for content in mutants(gzip.compress(HOUR, mtime=0), 200):
        path.write_bytes(content)
        with suppress(DamagedFileError):
            views = sum(rows.views.sum() for rows in HourReader(path, path.name, ("en",)))
            assert views == plain_hour(gzip.decompress(content), b"en "), content


def test_count_lines():
    densest = [b"t 1\n" * 500, b"x\n" * 500, b"t 999999999999999999\n" * 20]
    for text in [*mutants(b"Otter 3 1 4\nZo\xc3\xab\t2\r\n\nA 10\nOtter 5\nB 0 7\n", 600), *densest]:
        totals, unreadable = Counter(), 0
        for line in filter(None, (line.lstrip(b" \t\r") for line in text.split(b"\n"))):
            match = re.fullmatch(rb"([^ \t]+)[ \t]((?:[ \t\r]*+\d{1,18}(?!\d))+)[ \t\r]*", line)
            if match and (total := sum(map(int, match[2].split()))) < 10**18:
                totals[match[1]] += total
            else:
                unreadable += 1
        for summed in (False, True):
            tidied = tidy_lines(padded(text, b"\n"), summed=summed)
            assert len(tidied.unreadable) == unreadable, text
            try:
                lines = combine_lines(padded(tidied.text.data), summed=summed)
            except WikiAttentionError:
                assert max(totals.values()) >= 10**18
                continue
            titles = sorted(totals)
            assert [line.split(b" ")[0] for line in bytes(lines).split(b"\n")[:-1]] == titles, text
            assert split_lines(padded(lines)).totals.tolist() == [min(totals[title], 10**18) for title in titles]


EDIT = (
    b"REVISION 47 72 Otter 2006-08-28T14:11:16Z ip:A ip:A\nCATEGORY A B\nIMAGE\nMAIN C\nTALK\nUSER\nUSER_TALK\n"
    b"OTHER\nEXTERNAL\nTEMPLATE D\nCOMMENT a\tb\nMINOR 1\nTEXTDATA 229\n\n"
)


def test_snap_edits():
    for text in [*mutants(EDIT * 3, 400), b"x\n" + b"REVISION\n" * 500]:
        parts = list(map(snap_edits.convert, line_chunks(BytesIO(text), "edits", 256, snap_edits.RECORD_START)))
        tables = [snap_edits.as_table(part.text) for part in parts]
        for table in tables:
            table.validate(full=True)
        records, faults = sum(map(len, tables)), sum(len(part.faults) for part in parts)
        started = len(re.findall(rb"^REVISION ", text, re.M))
        assert records == sum(part.records for part in parts), text
        assert (b"\n" + text).count(b"\n" + EDIT[:-1]) <= records and started <= records + faults, text
