"""Checksums, merging, and files that are replaced while they are read."""

import pytest

from tests.kit.source import row
from wiki_attention.base.errors import DamagedFileError, StoreChangedError
from wiki_attention.base.resources import Resources
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.view_merge import merge_view_files


def stored(source, **settings):
    project = source.project(**settings)
    project.ingest()
    return project.workspace().views.files


def rows_of(file):
    with file.open() as groups:
        rows = [row for group in range(len(file.info.row_groups)) for row in groups.read(group).to_pylist()]
    return sorted(rows, key=lambda row: (row["title"], row["page_id"] or 0))


def test_any_changed_byte_is_found(small):
    (file,) = stored(small)
    content = file.path.read_bytes()
    file.verify()
    for at in range(0, len(content), 7):
        file.path.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        with pytest.raises(DamagedFileError, match=r"2024-01\.parquet"):
            ViewFile(file.path).verify()


def test_a_file_that_was_replaced_is_not_read_as_the_old_one(small):
    (file,) = stored(small)
    small.views("2024-01", [row("Otter", 10, dict.fromkeys(range(1, 32), 600))])
    stored(small)
    with pytest.raises(StoreChangedError):
        rows_of(file)


def test_merged_days_equal_the_month_s_file(source, tmp_path):
    counts = {("A%2541", None): {1: 2, 2: 3}, ("Otter", 10): {1: 900, 2: 4}, ("Talk:X", 4): {2: 1}}
    for day in (1, 2):
        lines = [
            row(*page, {1: days[day]}, access)
            for page, days in counts.items()
            for access in ("desktop", "mobile-web")
            if day in days
        ]
        source.views(f"2024-01-0{day}", lines)
    merge_view_files(stored(source, end="2024-01-02"), tmp_path / "merged.parquet", Resources())
    source.views(
        "2024-01", [row(*page, days, access) for page, days in counts.items() for access in ("desktop", "mobile-web")]
    )
    monthly = stored(source, paths={"intermediate": str(tmp_path / "other")})[0]
    merged = ViewFile(tmp_path / "merged.parquet")
    assert rows_of(merged) == rows_of(monthly)
    assert merged.info.totals == monthly.info.totals
