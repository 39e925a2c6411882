import bz2
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import cli, cli_process
from tests.kit.source import Messages
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.older_tools import convert_edits, edits

RECORD = """REVISION 12 3456 Sea_otter 2004-02-29T14:11:16Z TidyBot 789
CATEGORY Otters
IMAGE
MAIN Kelp Alaska Kelp
TALK
USER
USER_TALK Ann
OTHER De:Seeotter Es:Enhydra_lutris
EXTERNAL http://example.org/otters.html
TEMPLATE Cite_book Cite_book
COMMENT "typo" &/or  fixes, née [[WP:AWB|AWB]]
MINOR 1
TEXTDATA 229

"""
FIELDS = [
    "12", "3456", "Sea_otter", "2004-02-29T14:11:16Z", "TidyBot", "789", "Otters", "", "Kelp Alaska Kelp",
    "", "", "Ann", "De:Seeotter Es:Enhydra_lutris", "http://example.org/otters.html", "Cite_book Cite_book",
    '"typo" &/or  fixes, née [[WP:AWB|AWB]]', "1", "229",
]  # fmt: skip
LINE = "\t".join(FIELDS) + "\n"


def convert(folder, text, out="out.tsv", **options):
    (folder / "in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    convert_edits(folder / "in.txt", folder / out, **options)
    return folder / out


def test_stdin_to_stdout():
    assert cli_process("edits", stdin=RECORD * 3).stdout == LINE * 3


@pytest.mark.parametrize(
    "text",
    [RECORD.replace("\n", "\r\n"), RECORD.rstrip(), "\ufeff" + RECORD + "\n\n", RECORD.replace("Kelp A", "Kelp\tA")],
    ids=["crlf", "no last line feed", "bom", "tab"],
)
def test_harmless_differences(tmp_path, text):
    assert convert(tmp_path, text).read_bytes() == LINE.encode()


def test_from_and_to_bzip2(tmp_path):
    numbers = range(4000)
    text = "".join(RECORD.replace("3456", str(number)) for number in numbers).encode()
    (file := tmp_path / "in.bz2").write_bytes(bz2.compress(text, 1))
    assert convert_edits(file, tmp_path / "out.bz2") == len(numbers)
    expected = "".join(LINE.replace("3456", str(number)) for number in numbers)
    assert bz2.decompress((tmp_path / "out.bz2").read_bytes()).decode() == expected

    file.write_bytes(file.read_bytes()[:-99])
    with pytest.raises(DamagedFileError, match="cut"):
        convert_edits(file, tmp_path / "other.tsv")
    with pytest.raises(DamagedFileError, match="no SNAP record"):
        convert(tmp_path, file.read_bytes(), "other.tsv")
    assert not (tmp_path / "other.tsv").exists()


def test_parquet_is_typed(tmp_path):
    anonymous = RECORD.replace("TidyBot 789", "ip:192.0.2.1 ip:192.0.2.1").replace("Sea_otter", "NaN")
    text = RECORD.encode() + anonymous.replace("MINOR 1", "MINOR 0").encode("latin-1")
    first, second = pq.read_table(convert(tmp_path, text, "out.parquet")).to_pylist()
    assert list(first.values()) == [
        12, 3456, "Sea_otter", datetime(2004, 2, 29, 14, 11, 16, tzinfo=UTC), "TidyBot", 789, ["Otters"], [],
        ["Kelp", "Alaska", "Kelp"], [], [], ["Ann"], ["De:Seeotter", "Es:Enhydra_lutris"], [FIELDS[13]],
        ["Cite_book", "Cite_book"], FIELDS[15], True, 229,
    ]  # fmt: skip
    assert (second["title"], second["user_id"], second["minor"]) == ("NaN", None, False)
    assert "n\ufffde" in second["comment"]


# Each with the line of the record at which it breaks.
BROKEN = [
    (RECORD.replace("IMAGE\n", ""), 3),
    (RECORD.replace("USER\n", ""), 6),
    (RECORD.replace("fixes,", "fixes,\n"), 12),
    (RECORD.replace(" 789", ""), 1),
    (RECORD.replace("TidyBot", "Tidy Bot"), 1),
    (RECORD.replace("2004", "2005"), 1),
    (RECORD.replace("3456", "34x"), 1),
    (RECORD.replace("MINOR 1", "MINOR 2"), 12),
    (RECORD.replace("229", "many"), 13),
    (RECORD[: RECORD.index("TALK")], 5),
]


@given(st.lists(st.sampled_from([(RECORD, 0), *BROKEN]), max_size=12), st.integers(40, 2000))
def test_a_broken_record_is_reported_at_its_line_and_shifts_nothing(records, piece_bytes):
    records = [(RECORD, 0), BROKEN[0], *records]
    text, lines, messages = "", [], Messages()
    for record, line in records:
        lines += [text.count("\n") + line] * bool(line)
        text += record
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(edits, "_PIECE_BYTES", piece_bytes):
        with pytest.raises(DamagedFileError, match=f"left out: {len(lines)};"):
            convert(Path(folder), text, reporter=messages)
        assert Path(folder, "out.tsv").read_bytes().decode() == LINE * (len(records) - len(lines))
    assert list(map(int, re.findall(r"line (\d+):", messages.text))) == lines


def test_a_record_without_its_first_line():
    done = cli("edits", stdin=RECORD + RECORD.partition("\n")[2] + RECORD, status=1)
    assert done.stdout == LINE * 2
    assert "standard input, line 15: a REVISION line should be here" in done.stderr
