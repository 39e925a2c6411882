"""What a release stored must open, whole, in every later one. Never regenerate these folders."""

import shutil
from pathlib import Path

from tests.kit import read_csv


def test_a_store_of_format_1_gives_its_numbers_without_any_dump(source):
    shutil.copytree(Path(__file__).with_name("format_1"), source.home / "data" / "intermediate")
    source.themes({"Nature": ["Animals"]})
    project = source.project()
    assert read_csv(project.export() / "ledger.csv")[0] == {
        "date": "2024-01-01",
        "total": "11615",
        "themed": "615",
        "other": "0",
        "main_page": "1000",
        "excluded": "0",
        "not_article": "0",
        "unresolved": "10000",
    }
    assert project.views("Otters", "2024-01-31", "2024-02-01")["views"].tolist() == [2, 7]
    assert project.check()["problems"] == []
