"""A table in a file says how it was made."""

import hashlib
import json

import pandas as pd
import pytest

from tests.kit import cli
from tests.kit.source import Wiki, row


@pytest.fixture
def project(source):
    wiki = Wiki()
    wiki.category("Animals")
    source.views("2024-01", [row("Gone", None, {1: 25}), row("Otter", wiki.page("Otter", "Animals"), {1: 75})])
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"]})
    return source.project()


def record_of(source, *arguments):
    cli(*arguments, "--out", "table.csv", cwd=source.home)
    return (source.home / "table.csv.provenance.json").read_bytes()


def described(path):
    return {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def test_the_record_names_the_question_its_files_and_its_warnings(source, project):
    project.run()
    (source.home / "titles.txt").write_text("Otter\nYeti\n")
    question = "views", "--titles", "titles.txt", "--by", "month", "--start", "2023"
    written = record_of(source, *question)
    record = json.loads(written)
    assert record["table"] == described(source.home / "table.csv")
    assert (record["command"], record["arguments"]["by"]) == ("views", "month")
    assert record["arguments"]["file"] == described(source.home / "titles.txt")
    assert "Warning: not in the snapshot: Yeti" in record["messages"]
    assert record["unresolved_share"] == {"2024-01": 0.25}
    exported = json.loads((source.processed / "provenance.json").read_bytes())
    assert [key for key in exported if record.get(key) != exported[key]] == ["days", "about", "method", "export"]
    assert (record["days"]["first"], record["days"]["missing"]) == (
        "2023-01-01",
        "2023-01-01 to 2023-12-31, 2024-01-02 to 2024-01-31",
    )
    assert record_of(source, *question) == written
    assert json.loads(record_of(source, "audit"))["command"] == "audit"


def test_a_store_without_snapshot_or_themes_has_a_record_too(source, project):
    project.ingest()
    record = json.loads(record_of(source, "top"))
    assert record["snapshot_date"] is None and record["redirect_rule"].startswith("not followed")
    assert [entry["path"].rpartition("/")[2] for entry in record["inputs"]] == ["pageviews-202401-user.bz2"]
    project.snapshot()
    assert project.provenance()["snapshot_date"] == "20240201"


def test_a_store_without_views_has_a_record_too(source, project):
    project.snapshot()
    assert json.loads(record_of(source, "why", "Otter"))["theme_file_hash"] == project.workspace().theme_file.hash


def test_a_data_frame_carries_the_record_of_the_exports_into_parquet(source, project):
    exported = json.loads((project.run() / "provenance.json").read_bytes())
    frame = project.views(iter(["Otter"]), by="month")
    frame.query("views > 0").to_parquet(source.home / "frame.parquet")
    record = pd.read_parquet(source.home / "frame.parquet").attrs["provenance"]
    assert [key for key in exported if record.get(key) != exported[key]] == ["about", "method", "export"]
    assert (record["command"], record["arguments"]["titles"], record["arguments"]["after"]) == ("views", ["Otter"], 30)


def test_a_data_frames_record_sums_no_months(project):
    project.ingest()
    project.snapshot()
    project.themes()
    assert "unresolved_share" not in project.views("Otter").attrs["provenance"]
    assert project.provenance()["unresolved_share"] == {"2024-01": 0.25}


def test_a_table_does_not_overwrite_its_input(source, project):
    (source.home / "titles.txt").write_text("Otter\n")
    for question in (["views", "--titles", "titles.txt"], ["sql", "FROM read_csv('tit*.txt')"]):
        refusal = cli(*question, "--out", "titles.txt", cwd=source.home, status=2)
        assert "one of the inputs" in refusal.stderr and (source.home / "titles.txt").read_text() == "Otter\n"
