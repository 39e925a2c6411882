import bz2
import gzip
import json
import sys

import pytest

from bench.timing import measure

pytest.importorskip("mwsql")
pl = pytest.importorskip("polars")

from bench.baselines.inputs import cut_wiki_blocks, join_insert_lines  # noqa: E402
from bench.baselines.summary import lent_checksum, summarise  # noqa: E402

pytestmark = pytest.mark.slow


def run(module, *arguments):
    return measure(module, [sys.executable, "-m", f"bench.baselines.{module}", *arguments]).stdout


@pytest.fixture
def monthly(corpus, monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath)
    return next(corpus.rglob("pageviews-202401-user.bz2"))


def test_the_baselines_agree_with_the_truth_and_with_the_store(corpus, monthly, tmp_path):
    run("expert", tmp_path / "expert.parquet", monthly)
    run("original", tmp_path / "original.parquet", *corpus.rglob("pageviews-202401??-user.bz2"))
    ingest = ["ingest", "--config", corpus / "config.yaml", "--data", tmp_path, "--start", "2024-01-01"]
    measure("ingest", [sys.executable, "-c", "from wiki_attention.cli import main; main()", *ingest])

    stored = summarise(next(tmp_path.rglob("2024-01.parquet")))
    truth = json.loads((corpus / "truth.json").read_text())["views"]
    assert stored.views == [views for day, views in truth.items() if day.startswith("2024-01")]
    lent = lent_checksum(monthly)
    assert any(lent)
    assert summarise(tmp_path / "expert.parquet", lent) == stored
    assert summarise(tmp_path / "original.parquet", lent) == stored


def test_the_checksum_notices_a_view_on_another_page(tmp_path):
    def summary(counts):
        pl.DataFrame({"page_id": [7, 8], "d01": counts}).write_parquet(tmp_path / "views.parquet")
        return summarise(tmp_path / "views.parquet")

    right, wrong = summary([5, 5]), summary([4, 6])
    assert right.views == wrong.views
    assert right.checksum != wrong.checksum


def test_the_floor_decodes_all_of_the_wiki_and_nothing_else(monthly, tmp_path):
    lines = bz2.decompress(monthly.read_bytes()).splitlines(keepends=True)
    wiki = b"".join(line for line in lines if line.startswith(b"en.wikipedia "))
    assert cut_wiki_blocks(monthly, tmp_path / "wiki.bz2") == len(wiki)
    assert bz2.decompress((tmp_path / "wiki.bz2").read_bytes()) == wiki
    assert int(run("floor", tmp_path / "wiki.bz2")) == len(wiki)


@pytest.mark.usefixtures("monthly")
def test_mwsql_sees_every_row(corpus, tmp_path):
    rows = {}
    for table in corpus.rglob("*.sql.gz"):
        join_insert_lines(table, tmp_path / table.name)
        rows[table.name.split("-")[2].removesuffix(".sql.gz")] = gzip.decompress(table.read_bytes()).count(b"\n(")
    assert json.loads(run("mwsql_rows", *tmp_path.glob("*.sql.gz"))) == rows


def test_a_failed_command_ends_the_benchmark():
    with pytest.raises(SystemExit, match="status 1:\nbroken"):
        measure("failing", [sys.executable, "-c", "raise SystemExit('broken')"])
