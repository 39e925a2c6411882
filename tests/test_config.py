from datetime import date

import pytest

from tests.kit import cli
from wiki_attention import Project
from wiki_attention.base.dates import parse_date
from wiki_attention.base.errors import UsageError

EARLIER_SYSTEM = """
project: "en.wikipedia"
pageviews: {agent: "user", start_date: "2025-10-28", end_date: "2025-12-31"}
snapshot: {dump_date: "latest", wiki: "enwiki"}
hierarchy: {depth: 1}
paths: {raw: "data/raw", wikidumps: "data/raw/wikidumps", intermediate: "data/intermediate", processed: "out"}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def load(home, text, **settings):
    (home / "config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Project(**settings).config


def test_a_config_in_its_own_folder_has_paths_from_one_folder_up(home):
    (home / "config").mkdir()
    (home / "config/config.yaml").write_text(EARLIER_SYSTEM)
    config = Project().config
    assert (config.paths.processed, config.pageviews.end_date) == (home / "out", date(2025, 12, 31))
    assert Project(data="d").config.paths.wikidumps == home / "d/raw/wikidumps"


def test_flags_win_over_variables_and_those_over_dotenv_and_the_file(home, monkeypatch):
    text = "threads: 1\npageviews: {agent: user, start_date: 2020}"
    (home / ".env").write_text("UNRELATED=1\nWIKI_ATTENTION_THREADS=2\nWIKI_ATTENTION_PAGEVIEWS__AGENT=user,automated")
    config = load(home, text)
    assert (config.threads, config.pageviews.agent, config.pageviews.start_date) == (
        2,
        ("automated", "user"),
        date(2020, 1, 1),
    )
    monkeypatch.setenv("WIKI_ATTENTION_THREADS", "3")
    assert (load(home, text).threads, load(home, text, threads=4).threads) == (3, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_people_type_it(home, encoding):
    text = (
        "Project: ZH-YUE.wikipedia.org\r\nthemes:\r\nsource: dumps\\é\r\n"
        "Pageviews:\r\n  Agent: User\r\n  end_date: 2020-02\r\nsnapshot: {dump_date: 2024-02-01}"
    )
    config = load(home, text.encode(encoding))
    assert (config.wiki, config.themes, config.source) == ("zh_yuewiki", None, str(home / "dumps" / "é"))
    assert (config.pageviews.end_date, config.snapshot.dump_date) == (date(2020, 2, 29), "20240201")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pageviews:\n  start_dat: 2020", r"line 2: unknown key 'pageviews.start_dat'; did you mean 'start_date'"),
        ("threads: 1\nthreads: 2", "line 2: 'threads' is already on line 1"),
        ("pageviews: {start_date: 01/02/2020}", "could be day/month or month/day"),
        ("pageviews: {start_date: 2021, end_date: 2020}", "is after the end"),
        ("pageviews: {agent: robot}", "'user', 'automated' or 'spider', not 'robot'"),
        ("project: ../enwiki", "not a project code"),
        ("memory: 4", "with its unit"),
        ("paths:\n\traw: a", "line 2: not valid YAML.*not tabs"),
        ("- a", "expected lines of `key: value`"),
        ("a: " + "[" * 25, "nested too deeply"),
        ("a: &x [1]\nb: *x", "aliases"),
        ("source: é".encode("latin-1"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_itself(home, text, message):
    with pytest.raises(UsageError, match=rf"config\.yaml.*{message}"):
        load(home, text)


@pytest.mark.parametrize(
    "text", ["2024-03-25", "20240325", "2024/3/25", "25.03.2024", "03/25/2024", "25 March 2024", "Mar 25, 2024"]
)
def test_date_spellings(text):
    assert parse_date(text) == date(2024, 3, 25)


def test_init_writes_a_config_that_loads_and_never_overwrites_one(home):
    assert "wiki-attention init" in cli("status", status=2, cwd=home).stderr
    cli("init", "--project", "fr.wikipedia", "--source", "my #1: dumps", "--start", "2020", cwd=home)
    config = Project().config
    assert (config.wiki, config.source, config.pageviews.end_date) == ("frwiki", str(home / "my #1: dumps"), None)
    assert "already exists" in cli("init", status=2, cwd=home).stderr
