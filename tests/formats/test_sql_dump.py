import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.source import LINK_COLUMNS, sql_dump, sql_header
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats import sql_dump as sql_dump_module
from wiki_attention.formats.sql_dump import SqlDump
from wiki_attention.formats.sql_scanner import NULL

HEADER = sql_header("page", ["id", "title"])
PAGE_2026 = (
    "page_id page_namespace page_title page_is_redirect page_is_new page_random page_touched page_links_updated "
    "page_latest page_len page_content_model page_lang"
)


def read(path, number, text):
    def pick(rows):
        return zip(rows.numbers(number).tolist(), rows.strings(text).to_pylist(), strict=True)

    return [row for batch in SqlDump(path).scan(pick, numbers=(number,), texts=(text,), threads=2) for row in batch]


def read_text(tmp_path, content, number="id", text="title"):
    (tmp_path / "page.sql").write_bytes(content)
    return read(tmp_path / "page.sql", number, text)


@given(st.lists(st.tuples(st.integers(-(10**17), 10**17), st.text("ab'\"\\\n\0,();é`-/ "), st.binary())), st.booleans())
def test_any_values_come_back(tmp_path_factory, values, row_per_line):
    rows = [{"id": number, "noise": noise, "title": title} for number, title, noise in values]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sql_dump_module, "_CHUNK_BYTES", 64)
        found = read_text(
            tmp_path_factory.getbasetemp(), sql_dump("page", ["noise", "title", "id"], rows, row_per_line)
        )
    assert found == [(number, title) for number, title, _ in values]


def test_null_windows_line_ends_and_a_header_on_one_line(tmp_path):
    content = b"CREATE TABLE page (id int(8) NOT NULL, title enum('a','b'), PRIMARY KEY (id));\r\n"
    assert read_text(tmp_path, content + b"INSERT INTO page VALUES\r\n(NULL,NULL),\r\n(2, 'B');\r\n") == [
        (NULL, ""),
        (2, "B"),
    ]


def test_no_insert_is_no_row(tmp_path):
    assert read_text(tmp_path, HEADER + b"-- Dump completed\n") == []


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (b"(1,'A'),(2,'B);\n", "a string is not closed at offset 186"),
        (b"(1,'A),(2,'B');\n", "a string is not closed"),
        (b"(1,'A',3);\n", "as many values"),
        (b"(1);\n", "as many values"),
        (b"('1','A');\n", "a whole number was expected"),
        (b"(1,'A'),\n2,'B');\n", "a row was expected"),
        (b"(1,'A'),\n", "it is cut"),
        (b"(1,'A');\nINSERT INTO `page` (title,id) VALUES ('B',2);\n", "a list of columns"),
    ],
)
def test_a_broken_dump_names_its_file_and_fault(tmp_path, rows, cause):
    with pytest.raises(DamagedFileError, match=rf"page\.sql: .*{cause}"):
        read_text(tmp_path, HEADER + b"INSERT INTO `page` VALUES " + rows)


def test_a_dump_without_its_header_or_of_another_table_is_refused(tmp_path):
    with pytest.raises(DamagedFileError, match="no CREATE TABLE"):
        read_text(tmp_path, b"INSERT INTO `page` VALUES (1,'A');\n")
    with pytest.raises(DamagedFileError, match="no column page_id"):
        read_text(tmp_path, HEADER, number="page_id")
    with pytest.raises(DamagedFileError, match="holds the table `page`, not `redirect`"):
        SqlDump(tmp_path / "page.sql", "redirect")


@pytest.mark.parametrize("damage", [lambda c: c[:-4], lambda c: c[:-6] + b"\0\0" + c[-4:], lambda c: b"<html>"])
def test_damaged_gzip_is_named(tmp_path, damage):
    path = tmp_path / "page.sql.gz"
    path.write_bytes(damage(gzip.compress(HEADER + b"INSERT INTO `page` VALUES (1,'A');\n")))
    with pytest.raises(DamagedFileError, match=r"page\.sql\.gz: (cut or damaged|not a gzip file)"):
        read(path, "id", "title")


def plain_rows(content):
    """Every INSERT's rows, by a slow tokeniser."""
    rows, body = [], b"".join(re.findall(rb"^INSERT INTO `\w+` VALUES(.*?);$", content, re.M | re.S))
    for token in re.findall(rb"'(?:[^'\\]|\\.)*'|\(|[-\w.]+", body, re.S):
        if token == b"(":
            rows.append([])
        elif token[:1] == b"'":
            text = re.sub(rb"\\(.)", lambda match: {b"n": b"\n", b"0": b"\0"}.get(match[1], match[1]), token[1:-1])
            rows[-1].append(text.decode(errors="replace"))
        else:
            rows[-1].append(None if token == b"NULL" else token.decode())
    return rows


@pytest.mark.parametrize(
    ("name", "columns", "number", "text"),
    [
        ("aawiki_20260101/aawiki-20260101-categorylinks.sql.gz", None, "cl_target_id", "cl_sortkey"),
        ("aawiki_20260101/aawiki-20260101-pagelinks.sql.gz", None, "pl_target_id", "pl_from"),
        ("enwiki_2026_excerpts/enwiki-202508-page-head.sql", None, "page_is_redirect", "page_title"),
        ("enwiki_2026_excerpts/enwiki-2026-redirect-head.sql", None, "rd_from", "rd_title"),
        ("eowiki_20210201_lines/category_one_insert.sql", ["id", "title", "pages", "subcats", "files"], "id", "title"),
        ("eowiki_20210201_lines/categorylinks_one_insert.sql", LINK_COLUMNS[2019], "cl_from", "cl_to"),
        ("mwsql/testfile-with-null-values.sql", None, "ctd_count", "ctd_name"),
        ("mwsql/testfile.sql.gz", None, "ctd_id", "ctd_name"),
        ("wikibrain/pagelinks.sql", None, "pl_namespace", "pl_title"),
    ],
)
def test_real_dumps(real, tmp_path, name, columns, number, text):
    path = real / "sql" / name
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if columns:
        with pytest.raises(DamagedFileError, match="no CREATE TABLE"):
            SqlDump(path)
        path = tmp_path / "with_header.sql"
        path.write_bytes(sql_header("any", columns) + content.removesuffix(b"I"))  # One ends in a stray byte.
    rows = [dict(zip(SqlDump(path).columns, row, strict=True)) for row in plain_rows(content)]
    assert len(rows) > 5
    assert read(path, number, text) == [
        (NULL if row[number] is None else int(row[number]), row[text] or "") for row in rows
    ]


def test_real_rows_of_october_2026(real, tmp_path):
    rows = re.findall(rb"^\(.*\)", (real / "sql/enwiki_2026_excerpts/simplewiki-202610-rows.txt").read_bytes(), re.M)

    def read_as(columns, chosen, number, text):
        content = sql_header("any", columns) + b"INSERT INTO `any` VALUES\n" + b",\n".join(chosen) + b";\n"
        return read_text(tmp_path, content, number, text)

    pages = read_as(PAGE_2026.split(), rows[:4], "page_is_redirect", "page_title")
    assert pages == [(1, "Gaol"), (0, "Prison"), (0, "0"), (0, "Main_Page")]
    assert read_as(LINK_COLUMNS[2026], rows[4:5], "cl_target_id", "cl_type") == [(241619, "page")]
    assert read_as(["lt_id", "lt_namespace", "lt_title"], rows[5:], "lt_id", "lt_title") == [
        (241619, "All_pages_needing_cleanup")
    ]
