"""What the titles under `exclude` in a theme file stand for."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wiki_attention.base.user_yaml import YamlFile
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import TABLE_ENDINGS, ThemeRules


def excluded_titles(theme_file: object) -> Mapping[str, str]:
    """Read only the exclusions of a config's theme file. Views of pages need these, but neither themes nor tables."""
    if isinstance(theme_file, Path) and theme_file.suffix.lower() not in TABLE_ENDINGS and theme_file.is_file():
        return YamlFile(theme_file).read(ThemeRules).exclude
    return {}


class Exclusions(NamedTuple):
    """An article's own title excludes all of its views. A redirect's excludes only the views under that title."""

    articles: dict[int, str]  # The reason for each, by its number. Of two, the first holds.
    redirects: dict[str, int]  # The number of the article that each leads to, by its canonical title.
    unknown: dict[str, str | None]  # Titles that lead to no article, with the other wiki that a URL is of.

    @classmethod
    def find(cls, snapshot: Snapshot, project: str, reasons: Mapping[str, str]) -> "Exclusions":
        exclusions = cls({}, {}, {})
        if not reasons:
            return exclusions
        found = find_pages(snapshot, project, reasons)
        titles = snapshot.namespaces.canonical(found.titles).to_pylist()
        for row, ((text, reason), article) in enumerate(zip(reasons.items(), found.outcomes.tolist(), strict=True)):
            if article < 0:
                exclusions.unknown[text] = found.other_wikis[row]
            elif found.is_by_id[row] or found.page_ids[row] == snapshot.articles["page_id"][article].as_py():
                exclusions.articles.setdefault(article, reason)
            else:
                exclusions.redirects[titles[row]] = article
        return exclusions
