import random
from collections import Counter

import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from tests.kit import read_csv, tree_bytes
from tests.kit.random_wiki import random_wiki, write
from tests.kit.reference import Reference
from tests.kit.source import LAYOUTS, SourceFolder
from wiki_attention.fold import day_sums
from wiki_attention.formats import bzip2
from wiki_attention.store import view_writer


def close(value):
    return pytest.approx(float(value), rel=1e-6, abs=1e-5)


def leaders(amounts, count):
    return sorted(amounts.items(), key=lambda item: (-item[1], item[0]))[:count]


@pytest.mark.parametrize("seed", range(12))
def test_every_export_equals_the_reference(source, seed):
    made = random_wiki(seed, new_articles=True)
    write(source, made, LAYOUTS[seed % len(LAYOUTS)])
    folder = source.project().run(format="parquet", k=2, top_pages=3)
    reference = Reference(made.wiki, made.themes, **made.rules)

    def exported(name, day):
        return [row for row in pq.read_table(folder / f"{name}.parquet").to_pylist() if row.pop("date").day == day]

    for day in (1, 14, 27, 28, 31):
        ledger, seeds = reference.day(made.rows, day)
        assert Counter(exported("ledger", day)[0]) == ledger
        for theme in made.themes:
            totals = {title: sum(pages.values()) for (owner, title), pages in seeds.items() if owner == theme}
            assert exported("macro_views_wide", day)[0][theme] == close(sum(totals.values()))
            assert exported(f"seeds/{theme}", day) == [
                {"rank": rank, "seed": title, "views": close(views), "share": close(views / sum(totals.values()))}
                for rank, (title, views) in enumerate(leaders(totals, 2), 1)
            ]
            assert [
                (row["seed"], row["title"], row["weighted_views"]) for row in exported(f"seed_pages/{theme}", day)
            ] == [
                (title, page, close(views))
                for title, _ in leaders(totals, 2)
                for page, views in leaders(seeds[theme, title], 3)
            ]

    mapped = pq.read_table(folder / "category_to_macro_seed.parquet").to_pylist()
    assert {(row["category"], row["macro"], row["seed"]): row["weight"] for row in mapped} == {
        (category, *seed): close(weight)
        for category in {category for reached in reference.distances.values() for category in reached}
        for seed, weight in reference.category_weights(category).items()
    }


@pytest.mark.parametrize("seed", [20, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (21, 22, 23))])
def test_daily_files_give_the_numbers_of_the_monthly_one_and_the_ledger_adds_up(tmp_path, seed):
    made, days = random_wiki(seed, new_articles=True), range(1, 32 if seed == 20 else 6)
    made.rows = [(*key, kept) for *key, counts in made.rows if (kept := {d: n for d, n in counts.items() if d in days})]
    monthly, daily = SourceFolder(tmp_path / "monthly"), SourceFolder(tmp_path / "daily")
    write(monthly, made)
    write(daily, made).unlink()
    for day in days:
        daily.views(f"2024-01-{day:02}", made.lines(day))
    projects = [source.project(end=f"2024-01-{days[-1]:02}") for source in (monthly, daily)]
    for project in projects:
        project.run()
    last = f"2024-01-{days[-1]:02}"
    for ask in (
        lambda project: project.sql("FROM ledger ORDER BY date", end=last),
        lambda project: project.sql("FROM daily_views ORDER BY ALL", end=last),
        lambda project: project.top(1000, end=last),
        lambda project: project.views([title for title, *_ in made.rows], end=last),
        lambda project: project.series(end=last),
    ):
        assert_frame_equal(*map(ask, projects))
    ledger = projects[1].sql("FROM ledger", end=last).set_index("date")
    assert ledger.pop("total").tolist() == ledger.sum(axis=1).tolist()
    assert ledger.to_numpy().sum() == sum(sum(counts.values()) for *_, counts in made.rows)
    articles = projects[1].sql("SELECT sum(views) AS views FROM daily_views")["views"][0]
    assert articles == ledger[["themed", "other", "excluded"]].to_numpy().sum()


@pytest.mark.slow
def test_threads_and_memory_change_no_byte(source, monkeypatch):
    # Small pieces make this little wiki take the paths of a large one.
    monkeypatch.setattr(bzip2, "_BATCH_BLOCKS", 1)
    monkeypatch.setattr(view_writer, "_ROW_GROUP_RECORDS", 300)
    monkeypatch.setattr(day_sums, "_TILE", 50)
    made = random_wiki(5, articles=1500, new_articles=True)
    write(source, made)
    source.views("2024-01", made.lines(), level=1)
    trees = []
    for threads, memory in ((1, "250MB"), (2, "4GB"), (7, "4GB")):
        data = source.home / f"on {threads} threads"
        paths = {"intermediate": str(data / "intermediate"), "processed": str(data / "processed")}
        project = source.project(threads=threads, memory=memory, paths=paths)
        project.run(categories=True)
        trees.append(tree_bytes(data))
    assert len(project.workspace().views.files[0].info.row_groups) > 3
    assert trees[0] == trees[1] == trees[2]
    ledger, _ = Reference(made.wiki, made.themes, **made.rules).day(made.rows, 9)
    assert {name: int(views) for name, views in list(read_csv(data / "processed/ledger.csv")[8].items())[1:]} == ledger


def test_a_shuffled_file_gives_the_sorted_one_s_results(tmp_path):
    made = random_wiki(8)
    tidy, shuffled = SourceFolder(tmp_path / "tidy"), SourceFolder(tmp_path / "shuffled")
    write(tidy, made)
    write(shuffled, made)
    shuffled.views("2024-01", random.Random(0).sample(made.lines(), len(made.lines())))
    assert tree_bytes(shuffled.project().run()) == tree_bytes(tidy.project().run())


def test_every_sql_layout_and_plain_files_give_the_same_results(tmp_path):
    made, trees = random_wiki(2), []
    for layout in LAYOUTS:
        source = SourceFolder(tmp_path / str(layout))
        source.dumps(made.wiki, layout, gzipped=layout != 2019)
        source.themes(made.themes)
        source.views("2024-01", made.lines())
        trees.append(tree_bytes(source.project().run()))
    assert all(tree == trees[0] for tree in trees)
