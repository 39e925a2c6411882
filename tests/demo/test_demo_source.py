import bz2
import gzip
import hashlib
import json
import re
from collections import Counter, defaultdict
from datetime import date, timedelta

import numpy as np
import pytest
import yaml

from wiki_attention.demo import write_demo_source
from wiki_attention.demo.script import built_in_seeds, load_story
from wiki_attention.demo.writers.pageviews import encode_days
from wiki_attention.demo.writers.sql import write_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_demo_source(tmp_path_factory.mktemp("demo")).parent


def month_lines(folder, month):
    [path] = folder.rglob(f"pageviews-{month}-user.bz2")
    return bz2.decompress(path.read_bytes()).splitlines()


def month_rows(folder, month):
    """(title, id, access, views by day of the month) for each English Wikipedia line."""
    for line in month_lines(folder, month):
        project, title, page_id, access, total, encoded = line.decode().split(" ")
        days = Counter({ord(letter) - 64: int(n) for letter, n in re.findall(r"(\D)(\d+)", encoded)})
        assert days.total() == int(total)
        if project == "en.wikipedia":
            yield title, page_id, access, days


def table(folder, name):
    [path] = folder.rglob(f"*-{name}.sql.gz")
    return gzip.decompress(path.read_bytes()).decode()


def test_days_are_letters_and_zeros_are_left_out():
    counts = np.zeros((3, 31), dtype=np.int64)
    counts[0, [0, 25, 26, 27, 30]] = [3, 10, 1, 200, 7]
    counts[2, 1] = 9_000_000
    assert encode_days(counts) == ["A3Z10[1\\200_7", "", "B9000000"]


def test_sql_values_are_escaped(tmp_path):
    path = tmp_path / "x-redirect.sql.gz"
    write_table(path, "redirect", "enwiki", date(2023, 1, 1), [(1, 0, "a'\\\n", None, ""), (2, 0, "é", "", "")])
    assert "VALUES\n(1,0,'a\\'\\\\\\n',NULL,''),\n(2,0,'é','','');\n" in table(tmp_path, "redirect")


def test_the_config_names_the_source_and_calls_it_synthetic(folder):
    config = yaml.safe_load((folder / "config.yaml").read_text())
    assert config["synthetic"] is True
    assert len(list((folder / config["source"]).rglob("pageviews-*-user.bz2"))) == 48


def test_a_second_run_writes_the_same_bytes(folder, tmp_path):
    def contents(root):
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    write_demo_source(tmp_path)
    assert contents(tmp_path) == contents(folder)


def test_the_dump_status_describes_the_files(folder):
    jobs = json.loads((folder / "source/enwiki/20230101/dumpstatus.json").read_text())["jobs"]
    assert {"pagetable", "categorylinkstable", "linktargettable", "redirecttable", "pagepropstable"} < set(jobs)
    for job in jobs.values():
        [file] = job["files"].values()
        data = (folder / f"source{file['url']}").read_bytes()
        assert (file["size"], file["sha1"]) == (len(data), hashlib.sha1(data).hexdigest())


def test_every_built_in_seed_is_a_category_with_an_article(folder):
    targets = {
        name.replace("\\'", "'").replace("_", " "): target
        for target, name in re.findall(r"^\((\d+),14,'(.*)'\)", table(folder, "linktarget"), re.M)
    }
    with_articles = set(re.findall(r"'page',1,(\d+)\)", table(folder, "categorylinks")))
    assert {targets[seed] for seeds in built_in_seeds().values() for seed in seeds} <= with_articles


def test_lines_are_sorted_and_lie_between_other_wikis(folder):
    lines = month_lines(folder, "202002")
    assert lines == sorted(lines)
    assert lines[0].startswith(b"de.wikipedia ")
    assert lines[-1].startswith(b"fr.wikipedia ")


def test_only_the_absent_days_have_no_views(folder):
    days = {day for *_, views in month_rows(folder, "202108") for day in views}
    assert set(range(1, 32)) - days == {24, 25, 26}


@pytest.mark.parametrize("event", load_story().events, ids=lambda event: str(event.date))
def test_each_event_leads_its_day(folder, event):
    day = event.date + timedelta(len(event.earlier_titles))
    views = Counter()
    for title, _, _, days in month_rows(folder, f"{day:%Y%m}"):
        views[title] += days[day.day]
    assert views.most_common(1)[0][0] == event.title.replace(" ", "_")


def test_the_renamed_page_keeps_its_id_under_three_titles(folder):
    titles = defaultdict(dict)
    for title, page_id, access, days in month_rows(folder, "202104"):
        if access == "desktop" and title.startswith(("2021_Brob", "2021_Lor")):
            titles[page_id][title] = min(days)
    [first_days] = titles.values()
    assert sorted(first_days.values()) == [13, 14, 15]


def test_the_bot_comes_from_desktops_alone(folder):
    rows = {access: days for title, _, access, days in month_rows(folder, "202006") if title == "Paper_clip"}
    assert rows["desktop"][24] > 50 * rows["desktop"][20]
    assert rows["mobile-web"][24] < 2 * rows["mobile-web"][20]


def test_a_title_changes_hands_within_a_month(folder):
    rows = [row for row in month_rows(folder, "202105") if row[0] == "Tarlenheim" and row[2] != "mobile-web"]
    assert sorted((min(days), max(days), page_id == "null") for _, page_id, _, days in rows) == [
        (1, 9, False),
        (1, 31, True),
        (10, 31, False),
    ]


def test_one_article_is_newer_than_the_dump_and_special_pages_carry_stray_ids(folder):
    ids = defaultdict(set)
    for title, page_id, _, _ in month_rows(folder, "202212"):
        ids[title] |= {page_id} - {"null"}
    dumped = [int(page_id) for page_id in re.findall(r"^\((\d+),", table(folder, "page"), re.M)]
    assert [title for title in ids if any(int(each) > max(dumped) for each in ids[title])] == ["Glubbdubdrib_ferry"]
    assert ids["Special:Search"] == ids["Calligraphy"]
