"""Tables as Excel workbooks, read back by another library."""

import json
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from openpyxl.utils.escape import unescape

from tests.answers.wikis import AWKWARD
from tests.kit.commands import cli, cli_process
from wiki_attention.base.errors import UsageError
from wiki_attention.cli.output import print_table
from wiki_attention.formats.workbook import MOST_ROWS

TITLES = [
    *AWKWARD,
    *("東京", "القاهرة", "Москва", "𐌰𐌱", "SEPT2", "2020-01-05", "TRUE", "#N/A", "{=1}", "https://example.org/"),
    *("A_x0041_", "a\x01b", " a & <b> ", "<r>x</r>"),
]


def cells(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_titles_stay_text(tmp_path):
    print_table(pa.table({"title": pa.array(TITLES).dictionary_encode()}), None, out := tmp_path / "titles.XLSX")
    assert [(unescape(cell.value), cell.data_type, cell.hyperlink) for (cell,) in cells(out)[1:]] == [
        (title, "s", None) for title in TITLES
    ]
    assert b"<f>" not in zipfile.ZipFile(out).read("xl/worksheets/sheet1.xml")


def test_other_values_keep_their_kind_and_missing_ones_are_empty(tmp_path):
    columns = {
        "day": [date(2024, 2, 29), None, date(1066, 10, 14)],
        "moment": [datetime(2024, 2, 29, 13, tzinfo=UTC), None, None],
        "views": [2**40, None, 0],
        "share": [0.125, float("nan"), float("inf")],
        "sum": [Decimal(7), None, None],
        "is_new": [True, None, False],
        "list": [[1, 2], None, None],
    }
    print_table(pa.table(columns), None, out := tmp_path / "kinds.xlsx")
    assert [[cell.value for cell in row] for row in cells(out)] == [
        list(columns),
        [datetime(2024, 2, 29), datetime(2024, 2, 29, 13), 2**40, 0.125, 7, True, "[1, 2]"],
        [None] * 7,
        ["1066-10-14", None, 0, None, None, False, None],
    ]


@pytest.mark.parametrize(
    ("column", "words"),
    [(pa.nulls(MOST_ROWS + 1), "1,048,576 rows, and an Excel sheet holds 1,048,575"), (["x" * 2**15], "`a` in row 1")],
)
def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, column, words):
    (out := tmp_path / "old.xlsx").write_text("old")
    with pytest.raises(UsageError, match=f"old.xlsx: .*{words}.*Nothing was written"):
        print_table(pa.table({"a": column}), None, out)
    assert out.read_text() == "old" and list(tmp_path.iterdir()) == [out]


def test_an_answer_is_written_with_its_record_and_only_then_is_the_library_loaded(story, tmp_path):
    question = "views", "--config", story.source.config, "--start", "2020-02-11", "--end", "2020-02-12", "007"
    cli(*question, "--out", out := tmp_path / "views.xlsx")
    assert [[cell.value for cell in row] for row in cells(out)[1:]] == [
        [datetime(2020, 2, 11), "007", 20, "complete"],
        [datetime(2020, 2, 12), "007", None, "missing"],
    ]
    assert json.loads((tmp_path / "views.xlsx.provenance.json").read_text())["table"]["name"] == "views.xlsx"
    imports = cli_process(*question, "--out", tmp_path / "views.csv", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "pyarrow" in imports and "xlsxwriter" not in imports
