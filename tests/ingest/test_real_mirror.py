import pytest

from tests.kit import read_csv

DAYS = [
    ("2016-01-11", 14_897_743, "David_Bowie", 6_948_182),
    ("2018-03-14", 13_577_106, "Stephen_Hawking", 7_126_234),
    ("2020-01-26", 17_136_907, "Kobe_Bryant", 9_513_452),
    ("2022-09-08", 21_372_644, "Elizabeth_II", 8_399_082),
]


def test_every_view_is_accounted_for(mirror):
    folder = mirror.config.paths.processed
    ledger = read_csv(folder / "ledger.csv")
    assert sum(int(day["total"]) for day in ledger) == 19_470_560_159
    for day, themes in zip(ledger, read_csv(folder / "macro_views_wide.csv"), strict=True):
        total, *buckets = map(int, list(day.values())[1:])
        assert total == sum(buckets) == pytest.approx(sum(map(float, list(themes.values())[1:])), abs=1e-4)


def test_the_great_days_are_led_by_their_pages(mirror):
    folder = mirror.config.paths.processed
    totals = {day["date"]: int(day["total"]) for day in read_csv(folder / "ledger.csv")}
    pages = [page for path in (folder / "seed_pages").iterdir() for page in read_csv(path) if len(page["views"]) >= 7]
    for day, total, title, views in DAYS:
        leader = max((int(page["views"]), page["title"]) for page in pages if page["date"] == day)
        assert (totals[day], leader) == (total, (views, title))
