import pytest

from tests.kit.source import SourceFolder, Wiki, row

AWKWARD = ["$5_&_$10", "Ελλάδα", "東京", "القاهرة", "A\\b_100%"]


@pytest.fixture(scope="module")
def spring(tmp_path_factory):
    """April and May 2020 without May 10, after a run. Otter has 100 views a day, and each awkward title fewer."""
    source, wiki = SourceFolder(tmp_path_factory.mktemp("spring")), Wiki()
    wiki.category("Animals")
    pages = {title: wiki.page(title, "Animals") for title in ("Otter", *AWKWARD)}
    source.dumps(wiki)
    source.themes({"Nature_&_$co$": ["Animals"]})
    for month, days in (("2020-04", range(1, 31)), ("2020-05", set(range(1, 32)) - {10})):
        views = {title: dict.fromkeys(days, 100 - 10 * rank) for rank, title in enumerate(pages)}
        source.views(month, [row(title, pages[title], views[title]) for title in sorted(pages)])
    source.project("2020-04-01", "2020-05-31").run()
    return source
