"""Seeded random wikis with cycles, ties, hidden categories, redirects and moves, and a month of their views."""

import random
from dataclasses import dataclass
from urllib.parse import quote

from tests.kit.source import Wiki, row

ACCESS = ("desktop", "mobile-web", "mobile-app")
_STEMS = (
    "Otter",
    "Émile",
    "Women's_chess",
    "C++",
    "Alien:_Romulus",
    '"Heroes"',
    "A,_b",
    "Ωmega",
    "NaN",
    "=1+1",
    "AC/DC",
)


@dataclass
class RandomWiki:
    wiki: Wiki
    themes: dict
    rules: dict
    rows: list  # (title, id, access, counts by day), in the order of the file

    def lines(self, day=None):
        """The monthly file's lines, or those of one day's file."""
        lines = []
        for title, page_id, access, counts in self.rows:
            if day is not None:
                views = counts.get(day, 0)
                counts = {hour: count for hour, count in {1: views // 2, 24: views - views // 2}.items() if count}
            written = '"' + title.replace('"', '\\"') + '"' if '"' in title else title
            line = row(written, page_id, counts, access)
            lines += [line if day is None else line.replace(" null ", " ")] if counts else []
        return [row("Z", 1, {1: 9}, project="de.wikipedia"), *lines, row("A", 1, {1: 9}, project="en.wikiquote")]


def random_wiki(seed, articles=60, *, noisy_ids=True, new_articles=False):
    """`noisy_ids` adds stray ids, titles that change hands and more rows without ids."""
    rng, wiki = random.Random(seed), Wiki()
    ids = iter(rng.sample(range(1, rng.choice([20 * articles + 500, 2**32 - 1])), 4 * articles + 200))
    names = [f"Topic_{number}" for number in range(30)]
    themes = {"Arts": names[:3], "People_and_self": names[3:4], "Science": names[4:7]}
    for name in names[:-2]:  # The last two have members but no page.
        hidden = {"hiddencat": ""} if name not in names[:7] and rng.random() < 0.15 else {}
        wiki.category(name, *rng.sample(names, rng.randint(0, 3)), id=next(ids), **hidden)
    wiki.category("1970_births", names[0], id=next(ids))

    titles = [f"{rng.choice(_STEMS)}_{number}" for number in range(articles)]
    for number, title in enumerate(titles):
        categories = rng.sample([*names, "1970_births", "Living_people"], rng.randint(0, 4)) + names[number:7][:1]
        flags = {"disambiguation": ""} if number >= 7 and rng.random() < 0.05 else {}
        wiki.page(title, *categories, id=next(ids), **flags)
    wiki.page("Main_Page", names[0], id=next(ids))
    wiki.page("Otter", names[1], namespace=1, id=next(ids))
    aliases = [f"Alias_{number}" for number in range(articles // 2)]
    for alias in aliases:
        target = rng.choice([*rng.sample(titles, 4), *rng.sample(aliases, 2), "Nowhere", "Main_Page", (1, "Otter")])
        wiki.redirect(alias, target, rng.choice(names), id=next(ids))

    known = [*titles, *aliases, "Main_Page"]
    requests = {(title, wiki.ids[0, title]) for title in known}
    requests |= {(spell(title), None) for title in rng.sample(known, articles // 3) for spell in (quote, _uncapitalise)}
    requests |= {(title, None) for title in ("-", "Special:Search", "talk:Otter", "No_such_page", "Main_Page", "%E9")}
    requests |= {(f"Old_name_{number}", wiki.ids[0, titles[number]]) for number in range(5)}
    requests |= {("-", wiki.ids[0, titles[0]]), ("Talk:Otter", wiki.ids[1, "Otter"]), ("Deleted", next(ids))}
    if noisy_ids:
        requests |= {(title, wiki.ids[0, rng.choice(known)]) for title in rng.sample(known, articles // 4)}
        requests |= {(title, next(ids)) for title in rng.sample(known, 5)}  # Deleted, then made anew.
        articles_ids = [wiki.ids[0, title] for title in titles]
        requests |= {(title, rng.choice(articles_ids)) for title in ("Special:Search", "Talk:Otter", "User:Nobody")}
        requests |= {(title, None) for title in rng.sample(known, articles // 3)}
    if new_articles:
        newest = max(wiki.ids.values())
        for number, title in enumerate(["Breaking_news", "Breaking:_news", "Renamed_news", aliases[0], "User:New"]):
            requests |= {(title, min(newest + 1 + number % 2 + number // 3 * 2, 2**32 - 1)), (title, None)}
    rows = [
        (
            title,
            page_id,
            access,
            {day: rng.choice([1, 1, 2, 3, 1024, 70_000]) for day in rng.sample(range(1, 32), rng.randint(1, 31))},
        )
        for title, page_id in sorted(requests, key=lambda request: (request[0].encode(), request[1] or 0))
        for access in rng.sample(ACCESS, rng.randint(1, 3))
    ]
    rules = {"block": rng.sample(names[7:], 2), "depth": rng.choice([None, 1, 3]), "exclude": [titles[1]]}
    _add_links(wiki, rng)
    return RandomWiki(wiki, themes, rules, rows)


def _add_links(wiki, rng):
    """Link pages of every kind to others, to a hub, to titles without a page and at times to themselves."""
    pages = list(wiki.ids)
    hub = next(page for page in pages if page[0] == 0)
    for page in pages:
        wiki.link(page, *rng.sample([*pages, *[hub] * 20, "Nowhere", (4, hub[1])], rng.randint(0, 12)))


def _uncapitalise(title):
    return title[0].lower() + title[1:]


def write(source, made, layout=2026):
    source.dumps(made.wiki, layout)
    source.themes(made.themes, **made.rules)
    return source.views("2024-01", made.lines())
