"""A source that is small enough for tests, with one file that is large enough to be searched."""

import random
from functools import cache

from tests.kit.source import Wiki, row

START, END = "2024-01-01", "2024-03-03"
JANUARY, FEBRUARY = "pageviews-202401-user.bz2", "pageviews-202402-user.bz2"
QUICK = {"wait": 0.01, "timeout": 5, "give_up_after": 5}


@cache
def noise(project, megabytes, seed=0):
    """Rows with random titles, which take about so much room when compressed."""
    rng = random.Random(f"{project}{seed}")
    titles = sorted(rng.randbytes(100).hex().upper() for _ in range(int(megabytes * 9000)))
    return tuple(row(title, None, {rng.randint(1, 28): 2}, project=project) for title in titles)


def month_lines(views, megabytes=0, neighbours=0):
    ours = [*noise("en.wikipedia", megabytes, views), row("Otter", 10, dict.fromkeys(range(1, 29), views))]
    return [*noise("de.wikipedia", neighbours), *ours, *noise("fr.wikipedia", neighbours)]


def fill(source, megabytes=3, neighbours=3):
    """January is the large file. February is a small one, and March has daily files for the 1st and 3rd."""
    wiki = Wiki()
    wiki.category("Otters", "Animals")
    wiki.page("Otter", "Otters", id=10)
    wiki.redirect("Otters", "Otter", id=11)
    wiki.page("Alien", "Films", id=20)
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"], "Culture": ["Films"]})
    source.views("2024-01", month_lines(5, megabytes, neighbours), level=1)
    source.views("2024-02", month_lines(7))
    for day in (1, 3):
        source.views(f"2024-03-0{day}", [row("Otter", 10, {1: day})])
    return wiki
