"""The codes by which hourly files name a wiki: `en` is desktop English Wikipedia, `en.m.d` mobile Wiktionary."""

import re

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wikis import language_of
from wiki_attention.formats.namespaces import Namespaces

_SUFFIXES = {
    "wikipedia": "", "wikibooks": ".b", "wiktionary": ".d", "wikinews": ".n", "wikiquote": ".q", "wikisource": ".s",
    "wikiversity": ".v", "wikivoyage": ".voy", "wikimedia": ".m",
}  # fmt: skip
_WITHOUT_LANGUAGE = {"wikidata": "www.wd", "mediawiki": "www.w", "wikisource": "www.s", "wikifunctions": '""'}
# After these, `.m` means wikimedia.org. After a language it means Wikipedia's mobile site.
_WIKIMEDIA_SITES = ("commons", "meta", "species", "incubator", "outreach", "strategy", "usability", "foundation")
_CODE = re.compile(r'[a-z][a-z0-9-]{0,12}(\.(m|zero))?(\.(b|d|f|m|mw|n|q|s|v|voy|w|wd))?|""')


def project_codes(project: str) -> tuple[str, ...]:
    """Give a wiki's desktop code, then its mobile ones. It may be named as `en.d`, `en.wiktionary` or by its host."""
    name = project.strip().lower().removeprefix("https://").rstrip("/").removesuffix(".org")
    language, _, family = name.partition(".")
    code = _WITHOUT_LANGUAGE.get(name.removeprefix("www."), name)
    if code == name and family in _SUFFIXES:
        code = language + _SUFFIXES[family]
    if not _CODE.fullmatch(code):
        raise UsageError(f"{project!r} is not a project such as en, de.d or fr.wiktionary")
    site, dot, suffix = code.partition(".")
    return code, *(("" if site == "www" else f"{site}.") + mobile + dot + suffix for mobile in ("m", "zero"))


def project_of_code(project: str) -> str:
    """Give the name that the view files of today use for a wiki: `de.m.d` is `de.wiktionary`."""
    site, _, suffix = project_codes(project)[0].partition(".")
    is_wikimedia = suffix == "m" and site in _WIKIMEDIA_SITES
    suffix = ".m" if is_wikimedia else re.sub(r"^\.(m|zero)\b", "", f".{suffix}").rstrip(".")
    unnamed = {code: name for name, code in _WITHOUT_LANGUAGE.items()}
    families = {ending: family for family, ending in _SUFFIXES.items()}
    return unnamed.get(site + suffix) or f"{site}.{families.get(suffix, 'wikipedia')}"


def is_capitalised(project: str) -> bool:
    """Tell whether a wiki's titles start with a capital. On Wiktionary, `polish` and `Polish` are two pages."""
    code = project_codes(project)[0]
    return not code.endswith(".d") and code.partition(".")[0] != "jbo"


def namespaces_of(project: str) -> Namespaces:
    """Give what is known of a wiki's spelling without its siteinfo: English prefixes, and its own capitals."""
    return Namespaces(capitalised=is_capitalised(project), language=language_of(project_codes(project)[0]))
