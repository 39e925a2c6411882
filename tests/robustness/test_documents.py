"""Damaged copies of the files that users write, and of a server's small documents: read, or refused by name."""

import gzip
import json

import pytest

from tests.kit.source import DUMP_DATE, Wiki
from tests.robustness.mutations import mutants
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.config import config_from, load_config
from wiki_attention.formats.namespaces import Namespaces, read_siteinfo
from wiki_attention.formats.user_table import TITLE_HEADINGS, read_user_table
from wiki_attention.sources.folder import FolderSource
from wiki_attention.sources.listing import parse_listing
from wiki_attention.sources.sql_runs import find_run
from wiki_attention.themes.theme_file import ThemeFile

CONFIG = b"""project: fr.wikipedia
source: "mirror"
themes: ~/themes.yaml
pageviews: {agent: [user, automated], start_date: 2024-01-05, end_date: 3 March 2024}
snapshot:
  dump_date: 20240201
paths:
  raw: "data/raw"
retry: {wait: 2}
threads: 2
memory: 2GB
"""
THEMES = """themes:
  Nature: [Animals, "Category:Zoë's plants"]
  Arts:
    - https://en.wikipedia.org/wiki/Category:Films
depth: 3
block: [Stubs]
exclude: {Stapler: a bot}
""".encode()
TABLE = 'My list\n\nTitle;Group\nOtter;a\n"Semi;colon";1\nZoë;\n'.encode()
NAMESPACES = {"0": {"id": 0, "case": "first-letter", "*": ""}, "14": {"id": 14, "*": "Kategorie", "canonical": "C"}}
SITEINFO = json.dumps({"query": {"namespaces": NAMESPACES, "namespacealiases": [{"id": 4, "*": "WP"}]}}).encode()


def read_themes(path):
    ThemeFile(path).seeds(Namespaces())


def read_table(path):
    table = read_user_table(path, {"title": TITLE_HEADINGS}, {"group": ("group",)})
    assert all(table.columns["title"]) and all(len(cells) == len(table.lines) for cells in table.columns.values())


def read_names(path):
    write_json(path.with_name("stored.json"), read_siteinfo(path).entries)


@pytest.mark.parametrize(
    ("name", "valid", "read"),
    [
        ("config.yaml", CONFIG, load_config),
        ("themes.yaml", THEMES, read_themes),
        ("list.csv", TABLE, read_table),
        ("siteinfo.json", SITEINFO, read_names),
        ("siteinfo.json.gz", gzip.compress(SITEINFO, mtime=0), read_names),
    ],
    ids=["config", "themes", "table", "siteinfo", "gzipped"],
)
def test_files(tmp_path, name, valid, read):
    for content in mutants(valid, 300):
        (tmp_path / name).write_bytes(content)
        try:
            read(tmp_path / name)
        except WikiAttentionError as error:
            assert content != valid and name in str(error), content


def test_dump_status(source):
    wiki = Wiki()
    wiki.page("Otter", "Otters")
    source.dumps(wiki)
    path = source.root / "enwiki" / DUMP_DATE / "dumpstatus.json"
    valid = path.read_bytes()
    for content in mutants(valid, 200):
        path.write_bytes(content)
        try:
            assert len(find_run(FolderSource(source.root), "enwiki", "latest").files) == 5
        except WikiAttentionError as error:
            assert content != valid and DUMP_DATE in str(error)


def test_listings():
    page = (
        b'<a href="../">../</a>\r\n<a href="a-1.bz2">a-1.bz2</a>   28-Sep-2020 15:12   517843546\r\n'
        b'<li><a href="/dumps/b%20c.gz">b c.gz</a>, size 77M</li><tr><td><a href="d/">d/</a></td><td>1.5 K</td></tr>'
    )
    for content in [*mutants(page, 500), page.replace(b" K", " \u212a".encode())]:
        for name, size in parse_listing(content.decode(errors="replace"), "http://127.0.0.1/dumps/").items():
            assert name.strip(".") and not set(name) & set("/\\:\0") and (size is None or size[0] >= 0), content


@pytest.mark.parametrize("path", [r'"C:\temp\new"', r'"C:\0data"'])
def test_a_path_that_is_not_what_was_meant_is_refused(tmp_path, path):
    (tmp_path / "config.yaml").write_text(f"source: mirror\ntempdir: {path}\n", "utf-8")
    with pytest.raises(UsageError, match=r"config\.yaml, line 2: tempdir: .* single quotes"):
        load_config(tmp_path / "config.yaml")


def test_each_project_has_its_own_database():
    databases = {
        "nl.wikipedia": "nlwiki",
        "nl.wikimedia": "nlwikimedia",
        "commons.wikimedia": "commonswiki",
        "be-tarask.wikipedia": "be_x_oldwiki",
        "zh-yue.wikipedia": "zh_yuewiki",
        "wikidata": "wikidatawiki",
    }
    assert {project: config_from({"project": project}).wiki for project in databases} == databases
