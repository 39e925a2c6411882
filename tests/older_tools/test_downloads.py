import hashlib
import random

import pytest

from tests.kit import cli, read_csv, tree_bytes
from tests.kit import server as faults
from tests.older_tools.hourly import lines_of, put, put_day
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.older_tools import download_files, filter_files, list_files


@pytest.fixture
def published(source):
    """Six files about the turn of 2014 to 2015, by name."""
    files = put_day(source.root, "2014-12-31", "en A 1 0", hours=[20, 21, 23, 24, 25, 26], dataset="pagecounts-raw")
    files[0].write_bytes(random.Random(1).randbytes(3 * 2**20))
    for file in files:
        with (file.parent / "md5sums.txt").open("a") as sums:
            print(f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.name}", file=sums)
        (file.parent / file.name.replace("page", "project").removesuffix(".gz")).write_text("en - 1 0")
    return {file.name: file.read_bytes() for file in files}


def of_year(published, year):
    return {name: content for name, content in published.items() if name[11:].startswith(str(year))}


def test_list_then_download(published, server, tmp_path):
    done = cli("pagecounts", "list", 2013, 2015, "lists", "--source", server.url, cwd=tmp_path)
    assert sorted(tree_bytes(tmp_path / "lists")) == ["2014.csv", "2015.csv"]
    assert "file for 2013" in done.stderr and "the hour ending 2014-12-31 22:00" in done.stderr
    name = "pagecounts-20141231-200000.gz"
    url = f"{server.url}/other/pagecounts-raw/2014/2014-12/{name}"
    assert lines_of(tmp_path / "lists/2014.csv")[:2] == ["file,size,url", f"{name},3,{url}"]
    assert [row["file"] for row in read_csv(tmp_path / "lists/2015.csv")] == list(of_year(published, 2015))

    server.delay = 0.002
    cli("pagecounts", "download", "lists/2014.csv", "files", 10, cwd=tmp_path)
    assert tree_bytes(tmp_path / "files") == of_year(published, 2014)
    assert 1 < server.most_active <= 3
    assert server.sent(".gz") == sum(map(len, of_year(published, 2014).values()))

    server.requests.clear()
    download_files(tmp_path / "lists/2014.csv", tmp_path / "files")
    assert server.asked(".gz", None) == []


def test_bad_answers_are_never_kept_and_a_rerun_fetches_only_the_rest(published, server, tmp_path):
    (listing,) = list_files(2014, 2014, tmp_path, source=server.url)
    server.fail(faults.cut, "-200000.gz")
    server.fail(faults.status(429), "-210000.gz", times=2)
    server.fail(faults.flipped_bit, "-230000.gz", times=faults.FOREVER)
    with pytest.raises(WikiAttentionError, match=r"230000.gz: it is cut or damaged: its md5"):
        download_files(listing, tmp_path / "files")
    assert tree_bytes(tmp_path / "files") == dict(list(published.items())[:2])
    assert server.sent("-200000.gz") == 3 * 2**20

    server.faults.clear()
    server.requests.clear()
    (tmp_path / "files/pagecounts-20141231-210000.gz").write_bytes(b"<html>")
    download_files(listing, tmp_path / "files")
    assert tree_bytes(tmp_path / "files") == of_year(published, 2014)
    assert server.asked("-200000.gz", None) == []


def test_a_folder_is_a_source_too(published, source, tmp_path):
    before = tree_bytes(source.root)
    download_files(list_files(2015, 2015, tmp_path, source=source.root)[0], tmp_path / "files")
    assert tree_bytes(tmp_path / "files") == of_year(published, 2015)
    assert tree_bytes(source.root) == before


def test_a_list_can_only_name_hourly_files(server, tmp_path):
    with pytest.raises(UsageError, match=r"line 2: .* not the address of an hourly file"):
        download_files(put(tmp_path, "list.csv", "url", f"{server.url}/notes.txt"), tmp_path / "files")
    name = "pagecounts-20150101-010000.gz"
    with pytest.raises(UsageError, match=r"line 3: .* same name"):
        download_files(put(tmp_path, "list.csv", "url", f"{server.url}/a/{name}", f"{server.url}/b/{name}"), tmp_path)
    with pytest.raises(WikiAttentionError, match="no such file"):
        download_files(put(tmp_path, "list.csv", "url", f"{server.url}/{name}"), tmp_path / "files")


def test_streaming_keeps_no_file_and_fetches_none_twice(published, server, tmp_path):
    def stream():
        names, days = put(tmp_path, "names.txt", "A"), {"start": "2014-12-31", "end": "2014-12-31"}
        with pytest.raises(WikiAttentionError, match=f"{server.url}.*200000.gz: not a gzip file"):
            filter_files(names, server.url, tmp_path / "kept", totals=tmp_path / "totals.csv", **days)
        assert lines_of(tmp_path / "totals.csv")[1:] == ["A,A,3"]

    stream()
    assert sorted(path.name for path in (tmp_path / "kept").iterdir()) == ["filter.json", *list(published)[1:4]]
    server.requests.clear()
    stream()
    assert {each.path[-9:] for each in server.asked(".gz")} == {"200000.gz"}
