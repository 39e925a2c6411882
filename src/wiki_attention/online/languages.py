"""The same subjects in other language editions, by the links between their articles."""

import re
from collections.abc import Sequence

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wikis import is_project, project_of_host
from wiki_attention.sources.api_wiki import Page

# Languages whose editions kept an older code.
_EDITION_CODES = {
    "nb": "no", "gsw": "als", "lzh": "zh-classical", "nan": "zh-min-nan", "yue": "zh-yue", "sgs": "bat-smg",
    "vro": "fiu-vro", "rup": "roa-rup", "be-x-old": "be-tarask",
}  # fmt: skip
_PROJECT_CODES = {"zh-yue.wiktionary": "yue.wiktionary"}  # It was made after the code had changed.
_CODE = re.compile(r"[a-z]{2,}(-[a-z]+)*")
_HOST = re.compile(r"(?:https?:)?//([^/]+)")


def named_editions(languages: Names, home: str) -> list[str] | None:
    """Give the project codes that `de,fr` or a list names, after `home`. None stands for `all`."""
    codes = [code for text in listed(languages) for code in re.findall(r"[^\s,;]+", text.lower())]
    if "." not in home:
        raise UsageError(f"{home} has no editions in other languages")
    if "all" in codes:
        return None
    projects = [_edition(project_of_host(code), home) for code in codes]
    for code, project in zip(codes, projects, strict=True):
        if not project:
            raise UsageError(f"languages: {code!r} is not the code of an edition, such as de or zh-yue, or `all`")
    return list(dict.fromkeys([home, *filter(None, projects)]))


def linked_titles(pages: Sequence[Page], home: str) -> dict[str, dict[str, str]]:
    """For each other edition, give its titles of the subjects of `pages`, by their titles in `home`.

    Only a code is taken from a link. The edition's address always comes from the config.
    """
    editions: dict[str, dict[str, str]] = {}
    for page in pages:
        for link in page.langlinks:
            host = _HOST.match(link.url)
            project = (host and _edition(project_of_host(host[1]), home)) or _edition(link.lang, home)
            # A link to a section leads to an article on something larger, whose views are not the subject's.
            if project and project != home and "#" not in link.title:
                editions.setdefault(project, {})[page.title] = link.title
    return editions


def _edition(name: str, home: str) -> str | None:
    """Give the project code of a language's code, or of a project's, if it is one of `home`'s family."""
    code, _, family = name.partition(".")
    own_family = home.partition(".")[2]
    project = f"{_EDITION_CODES.get(code, code)}.{own_family}"
    project = _PROJECT_CODES.get(project, project)
    return project if _CODE.fullmatch(code) and family in ("", own_family) and is_project(project) else None
