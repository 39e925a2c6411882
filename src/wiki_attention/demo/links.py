"""The links between the demo's pages."""

import random
from collections import defaultdict

from wiki_attention.demo.script import Story
from wiki_attention.demo.wiki import Wiki

_HUBS = {"United States": 0.3, "United Kingdom": 0.15, "World War II": 0.1, "New York City": 0.05}
_RED_LINK = "Unwritten article"
_STRAY_LINKS = 3


def page_links(wiki: Wiki, story: Story) -> dict[str, set[str]]:
    """Return the titles that each page links to. The same story always gives the same links."""
    rng, titles = random.Random(0), [*wiki.articles, *wiki.redirects, _RED_LINK]
    links = {title: {target} for title, target in wiki.redirects.items()}
    # Each category has a navigation box, which links all its articles to one another.
    boxes = defaultdict(set)
    for title, article in wiki.articles.items():
        boxes[article.seed, *article.categories[:1]].add(title)
    for box in boxes.values():
        for title in sorted(box):
            hubs = {hub for hub, share in _HUBS.items() if rng.random() < share}
            links[title] = box | hubs | {titles[int(rng.random() * len(titles))] for _ in range(_STRAY_LINKS)}
    for event in story.events:
        links[event.title] |= set(event.related)
        for title, share in event.related.items():
            links[title] |= {other for other in event.related if rng.random() < 0.5}
            # Only pages that are close to an event mention it, often under a title that it has since left.
            if share >= 0.15:
                links[title].add((*event.earlier_titles, event.title)[0])
    return links
