import json
import shutil
import sys

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.kit import cli, read_csv, tree_bytes
from tests.kit.source import Wiki, row


def test_the_files_and_their_columns(small):
    folder = small.project().run()
    headers = {
        path.relative_to(folder).as_posix(): path.read_text().partition("\n")[0] for path in folder.rglob("*.csv")
    }
    assert headers == {
        "macro_views_wide.csv": "date,Nature,Culture,Other",
        "macro_views_daily.csv": "date,macro,views",
        "ledger.csv": "date,total,themed,other,main_page,excluded,not_article,unresolved",
        **{f"seeds/{theme}.csv": "date,rank,seed,views,share" for theme in ("Nature", "Culture")},
        **{
            f"seed_pages/{theme}.csv": "date,seed,rank,page_id,title,views,weight,weighted_views"
            for theme in ("Nature", "Culture")
        },
    }
    assert pq.read_table(folder / "category_to_macro.parquet").sort_by("category").to_pylist() == [
        {"category": "Animals", "macro": "Nature", "depth": 0, "weight": 1},
        {"category": "Films", "macro": "Culture", "depth": 0, "weight": 1},
        {"category": "Otters", "macro": "Nature", "depth": 1, "weight": 1},
    ]
    record = json.loads((folder / "provenance.json").read_bytes())
    assert (record["snapshot_date"], len(record["inputs"]), record["missing_days"]) == ("20240201", 6, [])


def test_the_options_of_export(small):
    small.project().ingest()
    small.project().snapshot()
    options = "--start 2024-01-30 --macro nature --drop-other --format parquet --threads 1 --memory 1GB"
    cli("export", "--config", small.config, "--tempdir", small.home / "temp", *options.split())
    wide = pq.read_table(small.processed / "macro_views_wide.parquet")
    assert (wide.column_names, wide["Nature"].to_pylist()) == (["date", "Nature", "Culture"], [5] * 31)
    assert pq.read_table(small.processed / "seeds/Nature.parquet")["views"].to_pylist() == [5, 5]
    assert [path.name for path in (small.processed / "seeds").iterdir()] == ["Nature.parquet"]
    assert len(read_csv(small.project().export("2024-01-30") / "macro_views_wide.csv")) == 2
    assert "not one of the themes" in cli("export", "--config", small.config, "--macro", "Sport", status=2).stderr


def test_many_top_pages_are_exported_in_parts_or_refused(small, monkeypatch):
    small.views("2024-02", [row("Otter", 10, {1: 3, 29: 4})])
    whole = tree_bytes(small.project(end="2024-02-29").run())
    shutil.rmtree(small.processed)
    shutil.rmtree(small.project().config.paths.intermediate / "cache")
    monkeypatch.setattr("wiki_attention.series.sums._PAGES_AT_ONCE", 100)
    parts = tree_bytes(small.project(end="2024-02-29").export())
    assert {name: parts[name] for name in parts if ".csv" in str(name)} == {
        name: whole[name] for name in whole if ".csv" in str(name)
    }
    small.themes({f"Theme_{number}": [f"Seed_{number}"] for number in range(200)})
    wiki = Wiki()
    for number in range(200):
        wiki.page(f"Page_{number}", f"Seed_{number}")
    small.dumps(wiki)
    small.project().snapshot(refresh=True)
    refusal = cli("export", "--config", small.config, "--memory", "250MB", "--top-pages", "100", status=1).stderr
    assert "not enough memory: exporting 200 themes needs about" in refusal


def test_the_users_files_are_never_overwritten_or_deleted(small):
    small.processed.mkdir(parents=True)
    (small.processed / "ledger.csv").write_text("my accounts")
    small.project().run()
    assert "so moved to" in small.messages.text
    wide, culture = small.processed / "macro_views_wide.csv", small.processed / "seeds/Culture.csv"
    same_size = wide.read_bytes().replace(b",5,", b",6,")
    wide.write_bytes(same_size)
    culture.write_text("annotated")
    small.themes({"Nature": ["Animals"]})
    files = tree_bytes(small.project().run())
    assert (files["kept/1/ledger.csv"], files["kept/2/macro_views_wide.csv"]) == (b"my accounts", same_size)
    assert files["seeds/Culture.csv"] == b"annotated" and "seed_pages/Culture.csv" not in files
    assert read_csv(wide)[0] == {"date": "2024-01-01", "Nature": "5", "Other": "0"}


@pytest.mark.parametrize("damage", [b"", b'{"ledger.csv": ["a', b"\0" * 99, b"[1]", b'{"ledger.csv": 3}', b"\xff\xfe"])
def test_a_damaged_list_of_exports_is_made_anew(small, damage):
    clean, listing = tree_bytes(small.project().run()), small.home / "data/intermediate/exports.json"
    sound = listing.read_bytes()
    listing.write_bytes(damage)
    assert tree_bytes(small.project().export()) == clean
    assert listing.read_bytes() == sound


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit to set")
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_200_themes_are_exported_within_256_open_files(source, form):
    import resource

    wiki = Wiki()
    ids = [wiki.page(f"Page_{number}", f"Seed_{number}") for number in range(200)]
    source.dumps(wiki)
    source.themes({f"Theme_{number}": [f"Seed_{number}"] for number in range(200)})
    for month in ("2023-12", "2024-01"):
        source.views(month, [row("Page_199", ids[199], {31: 7})])
    project, limits = source.project("2023-12-01"), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        folder = project.run(format=form)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    read = pd.read_csv if form == "csv" else pd.read_parquet
    assert len(list((folder / "seeds").iterdir())) == 200
    assert read(folder / f"seed_pages/Theme_199.{form}")["views"].tolist() == [7, 7]


def test_titles_stay_text(small, wiki):
    titles = ["+44", "-ism", "007", "=1+1", "@home", 'A,_"b"', "NaN"]
    ids = [wiki.page(title, "Films") for title in titles]
    small.dumps(wiki)
    small.views("2024-01", [row(title, page_id, {1: 1}) for title, page_id in zip(titles, ids, strict=True)])
    project = small.project()
    in_csv = [page["title"] for page in read_csv(project.run(top_pages=9) / "seed_pages/Culture.csv")]
    assert in_csv == ["_+44", "_-ism", "007", "_=1+1", "_@home", 'A,_"b"', "NaN"]
    folder = project.export(top_pages=9, format="parquet")
    assert pq.read_table(folder / "seed_pages/Culture.parquet")["title"].to_pylist() == titles


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        (0, {"Otters": 50, "Films": 50, None: 7}),
        (1, {"Animals": 25, "Swimmers": 25, "Films": 50, None: 7}),
        (2, {"Life": 25, "Swimmers": 25, "Films": 50, None: 7}),
    ],
)
def test_category_views_are_split_and_rolled_up_without_loss(small, wiki, depth, expected):
    wiki.category("Otters", "Swimmers")
    wiki.category("Animals", "Life")
    wiki.category("Needs_sources", hiddencat="")
    wiki.page("Otter", "Films", "Needs_sources")
    loner = wiki.page("Loner", "Needs_sources")
    small.dumps(wiki)
    small.views("2024-01", [row("Loner", loner, {2: 7}), row("Otter", 10, {2: 100})])
    folder = small.project(hierarchy={"depth": depth}).run(categories=True)
    rows = pq.read_table(folder / "category_views_daily").to_pylist()
    assert {each["category"]: each["views"] for each in rows if each["views"]} == expected
    assert {each["category"]: each["direct_views"] for each in rows if each["direct_views"]} == {
        "Otters": 50,
        "Films": 50,
        None: 7,
    }
    edges = pq.read_table(folder / f"category_edges_depth{depth}.parquet").to_pylist()
    shares = {edge["ancestor"]: 50 * edge["weight"] for edge in edges if edge["category"] == "Otters"}
    assert shares | {"Films": 50, None: 7} == expected
