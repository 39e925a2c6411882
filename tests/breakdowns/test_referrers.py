"""Views by referrer, and the fetching that all breakdowns share."""

import gzip
from collections import defaultdict

import pyarrow as pa
import pytest

from tests.kit.breakdowns import clickstream
from tests.kit.dumps import QUICK
from tests.kit.server import DumpServer
from tests.kit.source import row
from wiki_attention.base.errors import DamagedFileError, UsageError
from wiki_attention.breakdowns import files
from wiki_attention.breakdowns.click_index import read_index, write_index
from wiki_attention.formats import clickstream as clickstream_format
from wiki_attention.formats.titles import few_title_keys

ROWS = [
    ("other-search", "Otter", 20_000),
    ("Otter", "Beaver", 900),
    ("other-other", "Otter", 30),
    ('"\\"Weird_Al\\"_Yankovic"', "Otter", 12),
    ("NaN", "Otter", 11),
    ("other-external", "Otter", 500),
]
PARTS = {"other-search": 20_000, "other-external": 530, '"Weird_Al"_Yankovic': 12, "NaN": 11, "[rest]": 13_857}


def parts(project, title="Otter", **options):
    frame = project.views(title, "2024-01-05", "2024-01-06", split="referrer", **options)
    return dict(zip(frame["part"], frame["views"], strict=True))


@pytest.fixture
def server(otters, source):
    clickstream(source, "2024-01", ROWS)
    server = DumpServer(source.root)
    yield server
    server.stop()


def test_referrers_are_of_the_whole_month(otters, source):
    clickstream(source, "2024-01", ROWS)
    assert list(parts(otters).items()) == list(PARTS.items())
    assert "fewer than 10 clicks" in source.messages.text
    assert parts(otters, "Alien: Romulus") == {"[rest]": 8}


def test_a_title_that_changed_hands_goes_to_its_last_holder(small):
    lines = [
        row("Lutra", 10, dict.fromkeys(range(11, 32), 50)),
        row("Otter", 10, dict.fromkeys(range(1, 11), 900)),
        row("Otter", 20, dict.fromkeys(range(11, 32), 7)),
    ]
    small.views("2024-01", lines)
    clickstream(small, "2024-01", [("other-search", "Otter", 100), ("other-empty", "Lutra", 1000)])
    project = small.project()
    project.snapshot()
    project.ingest()
    assert parts(project) == {"other-empty": 1000, "[rest]": 9050}
    assert parts(project, "Alien: Romulus") == {"other-search": 100, "[rest]": 47}


def test_a_month_is_fetched_once_and_check_reads_what_is_kept(server, source):
    project = source.project(source=server.url, retry=QUICK)
    server.fail(lambda handler, answer: setattr(answer, "status", 503), "clickstream")
    assert parts(project) == PARTS
    server.requests.clear()
    assert parts(project) == PARTS
    assert not server.requests
    (kept,) = source.home.glob("data/**/clicks.arrow")
    kept.write_bytes(kept.read_bytes()[::-1])
    project.check()
    assert not kept.exists()
    assert parts(project) == PARTS


def test_a_large_download_needs_consent_and_its_size_comes_first(server, source, monkeypatch):
    monkeypatch.setattr(files, "LARGE_BYTES", 50)
    project = source.project(source=server.url, retry=QUICK)
    with pytest.raises(UsageError, match=r"needs about \d+ MB .* --download"):
        parts(project)
    assert {each.method for each in server.requests} == {"HEAD"}
    said = []
    server.fail(lambda handler, answer: said.append(source.messages.text), "clickstream")
    assert parts(project, download=True) == PARTS
    assert "Downloading about" in said[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda packed: packed[:-9], "cut or damaged"),
        (lambda packed: b"junk", "not a gzip file"),
        (lambda packed: gzip.compress(b""), "no rows"),
        (lambda packed: packed + gzip.compress(b"A\tB\t12\n"), "line 7 is not a row"),
        (lambda packed: packed + gzip.compress(b"A\tB\tlink\t1x\n"), "line 7 is not a row"),
    ],
)
def test_a_damaged_file_leaves_nothing(server, source, change, cause):
    file = clickstream(source, "2024-01", ROWS)
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(DamagedFileError, match=rf"enwiki-2024-01\.tsv\.gz: .*{cause}"):
        parts(source.project(source=server.url, retry=QUICK))
    assert not [*source.home.glob("data/**/clickstream*"), *source.home.glob("data/**/drafts/*")]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["2024-11_head", "2018-12_lines", "2018-12_largest"])
def test_real_rows(real, tmp_path, monkeypatch, name):
    monkeypatch.setattr(clickstream_format, "_CHUNK_BYTES", 2000)
    file, expected = real / "why" / f"clickstream_enwiki_{name}.tsv", defaultdict(list)
    for line in file.read_bytes().splitlines():
        referrer, title, _, clicks = line.split(b"\t")
        expected[title.decode()].append({"referrer": referrer, "clicks": int(clicks)})
    write_index(file, name, tmp_path / "index")
    for title, rows in expected.items():
        found = read_index(tmp_path / "index", few_title_keys(pa.array([title])))
        assert found.drop_columns("key").to_pylist() == rows
