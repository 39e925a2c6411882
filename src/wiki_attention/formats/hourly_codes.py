"""The codes by which hourly files name a wiki: `en` is desktop English Wikipedia, `en.m.d` mobile Wiktionary."""

import re

from wiki_attention.base.errors import UsageError

_SUFFIXES = {
    "wikipedia": "", "wikibooks": ".b", "wiktionary": ".d", "wikinews": ".n", "wikiquote": ".q", "wikisource": ".s",
    "wikiversity": ".v", "wikivoyage": ".voy", "wikimedia": ".m",
}  # fmt: skip
_WITHOUT_LANGUAGE = {"wikidata": "www.wd", "mediawiki": "www.w", "wikisource": "www.s", "wikifunctions": '""'}
_CODE = re.compile(r'[a-z][a-z0-9-]{0,12}(\.(m|zero))?(\.(b|d|f|m|mw|n|q|s|v|voy|w|wd))?|""')


def project_codes(project: str) -> tuple[str, ...]:
    """A wiki's desktop code, then its mobile ones. It may be named as `en.d`, `en.wiktionary` or by its host."""
    name = project.strip().lower().removeprefix("https://").rstrip("/").removesuffix(".org")
    language, _, family = name.partition(".")
    code = _WITHOUT_LANGUAGE.get(name.removeprefix("www."), name)
    if code == name and family in _SUFFIXES:
        code = language + _SUFFIXES[family]
    if not _CODE.fullmatch(code):
        raise UsageError(f"{project!r} is not a project such as en, de.d or fr.wiktionary")
    site, dot, suffix = code.partition(".")
    return code, *(("" if site == "www" else f"{site}.") + mobile + dot + suffix for mobile in ("m", "zero"))


def is_capitalised(project: str) -> bool:
    """On Wiktionary, `polish` and `Polish` are two pages."""
    code = project_codes(project)[0]
    return not code.endswith(".d") and code.partition(".")[0] != "jbo"
