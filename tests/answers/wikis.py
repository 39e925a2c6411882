"""Two wikis to ask questions of: a random one with plainly counted answers, and one with planted events."""

import random
import statistics
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from fractions import Fraction

from tests.kit.random_wiki import random_wiki, write
from tests.kit.reference import Reference, lend_ids
from tests.kit.source import Wiki, row


def span(first, last):
    first, last = date.fromisoformat(first), date.fromisoformat(last)
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def records(frame, *columns):
    """Rows as tuples, with ISO dates and None for what is missing."""
    chosen = frame[list(columns or frame.columns)].copy()
    for name in chosen.select_dtypes("datetime"):
        chosen[name] = chosen[name].dt.strftime("%Y-%m-%d")
    return list(chosen.astype(object).where(chosen.notna(), None).itertuples(index=False, name=None))


class LongWiki:
    """January and February 2024 from monthly files, and March to the 10th from daily ones, without the 4th."""

    def __init__(self, source, seed):
        rng, made = random.Random(seed), random_wiki(seed, 120)
        self.made, self.reference = made, Reference(made.wiki, made.themes, **made.rules)
        self.days = [day for day in span("2024-01-01", "2024-03-10") if day != date(2024, 3, 4)]
        self.views, self.desktop = defaultdict(Counter), defaultdict(Counter)
        write(source, made)
        self._count(made.rows, date(2024, 1, 1))
        for first, length in ((date(2024, 2, 1), 29), *((day, 1) for day in self.days[60:])):
            rows = [
                (*key, {first.day + offset: rng.choice([1, 2, 3, 40, 900]) for offset in range(length)})
                for *key, _ in made.rows
                if rng.random() < 0.8
            ]
            lines = replace(made, rows=rows).lines(first.day if length == 1 else None)
            source.views(str(first)[: 10 if length == 1 else 7], lines)
            self._count(rows, first)
        self.project = source.project(end="2024-03-10", threads=3)
        self.project.run()

    def _count(self, rows, month):
        unexcluded = Reference(self.made.wiki, self.made.themes)
        for lent, counted in ((lend_ids(rows), self.views), (lend_ids(rows, "desktop"), self.desktop)):
            for title, page_id, day, views in lent:
                outcome = unexcluded.resolve(title, page_id)
                page = "Main_Page" if outcome == "main_page" else unexcluded.pages.get(outcome, (0, None))[1]
                counted[page][month.replace(day=day)] += views

    @property
    def articles(self):
        return sorted(self.views.keys() - {None, "Main_Page", *self.made.rules["exclude"]})

    def total(self, title, days):
        return sum(self.views[title][day] for day in days)

    def weight(self, title, theme, seed=None):
        weights = self.reference.article_weights(self.made.wiki.ids[0, title]) or {("Other", None): Fraction(1)}
        return sum(share for (owner, name), share in weights.items() if owner == theme and seed in (None, name))

    def baseline(self, title, day, before):
        earlier = [each for each in self.days if each < before and each.weekday() == day.weekday()]
        return Fraction(statistics.median(self.views[title][each] for each in earlier[-5:]))


AWKWARD = ["NaN", "007", "C++", "=1+1", "1e5", "None", "Washington,_D.C.", '"Heroes"', "@home", "-ism"]
QUAKE, BOT, GAP = date(2020, 4, 6), date(2020, 3, 17), date(2020, 2, 12)


class Story:
    """January to May 2020, without noise. Weekends double the Arts. A quake's views halve every three days,
    under three names. A bot fetches Stapler. From 29 April a tenth of all views is `automated`."""

    def __init__(self, source):
        self.source, wiki = source, Wiki()
        for name, *parents in (["Music"], ["Earth"], ["Quakes", "Earth"], ["Myths", "Quakes"], ["Earth", "Myths"]):
            wiki.category(name, *parents)
        wiki.category("Stubs", "Earth", hiddencat="")
        wiki.page("Jazz", "Music", wikibase_item="Q8341")
        wiki.page("Opera", "Music")
        wiki.page("Blue_whale", "Earth")
        wiki.page("Great_quake", "Quakes")
        wiki.page("Tsunami", "Quakes")
        wiki.page("Namazu", "Myths", "Quakes")
        wiki.page("Atlantis", "Myths")
        wiki.page("Stapler", "Stubs")
        wiki.page("Mercury", disambiguation="")
        wiki.page("Main_Page")
        wiki.redirect("Tremor", "Great_quake")
        wiki.redirect("Quicksilver", "Mercury")
        wiki.redirect("Lost", "Nowhere")
        for title in AWKWARD:
            wiki.page(title)
        source.dumps(wiki)
        source.themes({"Arts": ["Music"], "Science": ["Earth"]})
        self.wiki, self.days = wiki, [day for day in span("2020-01-01", "2020-05-31") if day != GAP]
        for month in range(1, 6):
            for agent in ("user", "automated")[: 1 + (month >= 4)]:
                source.views(f"2020-{month:02}", self._lines(month, agent), agent)
        self.project = source.project("2020-01-01", "2020-05-31")
        self.project.run()

    def _requests(self, day):
        """Title, page and the views of each device, in tens."""
        weekend, since = 1 + (day.weekday() >= 5), (day - QUAKE).days
        yield from (("Jazz", "Jazz", 3000 * weekend), ("Opera", "Opera", 1000 * weekend))
        yield from (("Blue_whale", "Blue_whale", 5000), ("Main_Page", "Main_Page", 90_000), ("Mercury", "Mercury", 4))
        yield from (("Quicksilver", "Quicksilver", 1), ("Stapler", "Stapler", 2), ("-", None, 99_000))
        yield "Tsunami", "Tsunami", 100 + (since == 0) * 9000
        yield from ((title, title, 1) for title in AWKWARD)
        if since >= 0:
            yield ["Tremor", "Big_tremor", "Great_quake"][min(since, 2)], "Great_quake", int(40_000 * 2 ** (-since / 3))

    def _lines(self, month, agent):
        counts = defaultdict(dict)
        for day in (day for day in self.days if day.month == month):
            automated = day >= date(2020, 4, 29)
            tenths = {"user": 10 - automated, "automated": int(automated)}[agent]
            for title, page, tens in self._requests(day):
                for access in ("desktop", "mobile-web"):
                    bot = 400_000 * (title == "Stapler" and day == BOT and access == "desktop")
                    if tens * tenths:
                        counts[title, self.wiki.ids.get((0, page)), access][day.day] = tens * tenths + bot
        return [
            row('"' + title.replace('"', '\\"') + '"' if '"' in title else title, page_id, days, access)
            for (title, page_id, access), days in sorted(counts.items(), key=lambda item: item[0][0])
        ]

    @property
    def said(self):
        return self.source.messages.text
