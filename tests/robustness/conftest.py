import pytest

from tests.kit.source import SourceFolder, Wiki, row


@pytest.fixture
def odd(tmp_path):
    """A source that is ready to run, in a folder whose name is also a pattern and ends an SQL string.

    Its rows are out of order, so that DuckDB sorts them. 東京 has 5 views on each day of January 2024, and Zoë 2.
    """
    source = SourceFolder(tmp_path / "Zoë's [1] 100% café, 東京")
    wiki = Wiki()
    wiki.page("東京", "Cities", id=10)
    wiki.page("Zoë", "Cities", id=11)
    source.dumps(wiki)
    source.themes({"Places": ["Cities"]})
    days = range(1, 32)
    counts = [("東京", 10, 5), ("Zoë", None, 1), ("Zoa", 11, 1)]
    source.views("2024-01", [row(title, id, dict.fromkeys(days, views)) for title, id, views in counts])
    return source
