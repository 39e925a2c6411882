"""While a wiki changes and its API falters, a warm cache answers as an empty one does, and both answer rightly."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from tests.answers.wikis import records
from tests.kit import seeds
from tests.kit.api_fixtures import daily
from tests.kit.api_server import NO_ROWS, Reply, problem
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.online import visit

FIRST = date(2024, 1, 1)
FAULTS = [
    ("aggregate", problem(404, NO_ROWS)),
    ("Main_Page/daily", problem(404, NO_ROWS)),
    ("user/Title", problem(404, NO_ROWS)),
    ("per-article", Reply(504, b"")),
    ("api.php", Reply(200, {"batchcomplete": True})),
    ("", Reply(500, b"")),
    ("user/Title", Reply(403, b"")),  # It ends the command halfway.
]


class World:
    """Each article has as many views on every day, under the title that it has then."""

    def __init__(self, wiki, rng):
        self.wiki, self.rng, self.today, self.titles, self.moves = wiki, rng, FIRST - timedelta(1), 0, 0
        wiki.page("Main Page")
        self.articles = [wiki.page(self.new_title()) for _ in range(3)]
        self.pass_days(20)

    def new_title(self):
        self.titles += 1
        return f"Title {self.titles}"

    def pass_days(self, count):
        first, self.today = self.today + timedelta(1), self.today + timedelta(count)
        for page in (self.wiki.pages["Main Page"], *self.articles):
            self.wiki.view(page.title, daily(first, self.today, 100 * page.id))

    def load(self):
        """Load the totals and the titles, each perhaps late. A gap among the new days stays until a later load."""
        for last, absent in (("last_day", "absent_days"), ("last_article_day", "absent_article_days")):
            old = getattr(self.wiki, last) if getattr(self.wiki, last) < date.max else FIRST + timedelta(5)
            new = max(old, self.today - timedelta(self.rng.choice([0, 0, 1, 4])))
            gaps = {day for day in getattr(self.wiki, absent) if self.rng.random() < 0.4}
            setattr(self.wiki, last, new)
            setattr(self.wiki, absent, gaps | {day for day in list(daily(old, new, 0))[1:] if self.rng.random() < 0.1})

    def move(self):
        """Rename an article, with a redirect or without, or through the drafts to make room for another page."""
        page, kind = self.rng.choice(self.articles), self.rng.choice(["redirect", "none", "swap"])
        old, new, self.moves = page.title, self.new_title(), self.moves + 1
        if kind == "swap":
            self.wiki.move(old, f"Draft:Move/{new}", f"{self.today}T23:50")
        self.wiki.move(page.title, new, f"{self.today}T23:55", redirect=kind == "redirect")
        if kind == "swap":
            self.wiki.page(old, created=f"{self.today}T23:58", disambiguation="")

    def row(self, page, day):
        wiki = self.wiki
        is_loaded = day <= min(wiki.last_day, wiki.last_article_day)
        is_loaded &= day not in wiki.absent_days | wiki.absent_article_days
        title = page.title.replace(" ", "_")
        return (title, str(day), *((100 * page.id, "complete") if is_loaded else (None, "missing")))


@pytest.mark.parametrize("seed", seeds(quick=1, slow=11))
def test_a_warm_cache_answers_as_an_empty_one(api, tmp_path, monkeypatch, seed):
    rng, clock, asked = random.Random(seed), SimpleNamespace(now=1e9), {}
    world = World(api.wikis["en.wikipedia"], rng)
    monkeypatch.setattr(visit, "time", SimpleNamespace(time=lambda: clock.now))

    def answer(folder, pages, last):
        table = api.project(tmp_path / folder).views([page.title for page in pages], FIRST, last, online=True)
        return sorted(records(table, "title", "period", "views", "status"))

    def warm_answer(question):
        try:
            return answer("warm", *question)
        except WikiAttentionError as error:
            assert "403" in str(error)
            return answer("warm", *question)

    for turn in range(7):
        world.pass_days(rng.randint(1, 8))
        for _ in range(rng.choice([0, 1, 1])):
            world.move()
        world.load()
        ends = [FIRST + timedelta(10), world.today - timedelta(6), world.today]
        questions = [(rng.sample(world.articles, rng.randint(1, 2)), rng.choice(ends)) for _ in range(2)]
        # Within its lifetime, a question about the same titles may be answered as the wiki was at first.
        lists = [tuple(page.title for page in pages) for pages, _ in questions]
        clock.now += visit.LIFETIME_SECONDS if any(asked.get(each, world.moves) < world.moves for each in lists) else 1
        asked |= dict.fromkeys(lists, world.moves)
        for fault in rng.sample(FAULTS, 2):
            api.fail(*fault)
        with ThreadPoolExecutor() as commands:
            warm = list(commands.map(warm_answer, questions))
        api.faults.clear()
        assert warm[0] == answer(f"empty {turn}", *questions[0])
        for found, (pages, last) in zip(warm, questions, strict=True):
            assert found == sorted(world.row(page, day) for page in pages for day in daily(FIRST, last, 0))
