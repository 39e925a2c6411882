from datetime import date

import pytest

from tests.kit import cli
from wiki_attention import Project
from wiki_attention.base.dates import months_between, parse_date, parse_range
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
        ("pageviews: {agent: robot}", "'robot' is not one of 'user', 'automated', 'spider'"),
        ("project: ../enwiki", "not a project code"),
        ("api: {pageviews: ftp://x}", "api.pageviews: 'ftp://x' is not a URL"),
        ("api: {wiki: http://x/{project}/api.php}", "put a URL that holds {project} in quotes"),
        ("method: guess", "method: 'guess' is not one of 'examples', 'walk'"),
        ("retry: {wait: nan}", "retry.wait: 'nan' is not a number"),
        ("threads: [1]", "threads: expected one value"),
        ("pageviews: user", "pageviews: expected lines of"),
        ("has_store: no", "unknown key 'has_store'"),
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


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2020-W53", date(2020, 12, 28), date(2021, 1, 3)),
        ("2020w53-2", date(2020, 12, 29), date(2020, 12, 29)),
        ("February 2024", date(2024, 2, 1), date(2024, 2, 29)),
        (" Latest", date(2019, 5, 6), date(2019, 5, 6)),
    ],
)
def test_periods(text, first, last):
    assert parse_range(text, text, latest=lambda: date(2019, 5, 6)) == (first, last)


def test_months_between():
    assert list(map(str, months_between(date(2019, 12, 31), date(2020, 2, 1)))) == ["2019-12", "2020-01", "2020-02"]
    assert months_between(date(2020, 1, 2), date(2020, 1, 1)) == []


def test_yesterday_is_a_utc_day(monkeypatch):
    monkeypatch.setattr("wiki_attention.base.dates.today", lambda: date(2024, 3, 1))
    assert parse_date("yesterday") == date(2024, 2, 29)


@pytest.mark.parametrize("text", ["2021-W53", "9999-W52", "2024-02-30", "2024-03-00", "latest", "soon"])
def test_what_is_no_date_is_named(text):
    with pytest.raises(UsageError, match=text):
        parse_date(text)


@pytest.mark.parametrize(
    ("project", "wiki"),
    [
        ("wikisource", "sourceswiki"),
        ("en.wikisource", "enwikisource"),
        ("www.wikidata.org", "wikidatawiki"),
        ("mediawiki", "mediawikiwiki"),
        ("wikifunctions", "wikifunctionswiki"),
        ("species.wikimedia", "specieswiki"),
        ("nl.wikimedia", "nlwikimedia"),
        ("https://de.m.wikipedia.org/", "dewiki"),
    ],
)
def test_database_names(home, project, wiki):
    assert load(home, f"project: {project}").wiki == wiki


@pytest.mark.parametrize(("text", "size"), [("1.5GB", 15 * 10**8), ("512 MiB", 2**29), ("2g", 2 * 10**9)])
def test_sizes(home, text, size):
    assert load(home, f"memory: {text}").memory == size


def test_the_config_is_found_from_a_subfolder_past_those_of_other_programs(home, monkeypatch):
    (home / "config.yaml").write_text("project: fr.wikipedia\nmethod: Walk")
    (home / "blog/posts").mkdir(parents=True)
    (home / "blog/config.yaml").write_text("title: My blog\ntheme: dark\nsource: posts")
    monkeypatch.chdir(home / "blog/posts")
    config = Project().config
    assert (config.wiki, config.method, config.paths.processed) == ("frwiki", "walk", home / "data/processed")


def test_a_project_opens_without_a_config_but_has_no_store(home):
    config = Project(api={"wiki": "http://127.0.0.1:1/{project}/"}).config
    assert config.api.wiki == "http://127.0.0.1:1/{project}"
    with pytest.raises(UsageError, match=r"no config\.yaml"):
        config.require_store()
