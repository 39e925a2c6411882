"""The names of a wiki: its language, its host, its project code in the view files, and its database in the dumps."""

import re

WIKIDATA = "wikidata"

_HOST_EXTRAS = re.compile(r"^(https?://)?(www\.|m\.)?|\.(m|zero)(?=\.)|(\.org)?/*$")
_PROJECT_CODE = re.compile(r"[a-z0-9-]+\.wik[a-z]+|wikidata|mediawiki|wikifunctions|wikisource")
# Databases that kept an older name, or whose host has no language.
_DATABASES = {
    "be-tarask.wikipedia": "be_x_oldwiki",
    "wikisource": "sourceswiki",
    "beta.wikiversity": "betawikiversity",
    "test.wikidata": "testwikidatawiki",
    "api.wikimedia": "apiportalwiki",
    "ee.wikimedia": "etwikimedia",
    "nyc.wikimedia": "nycwikimedia",
    "pa-us.wikimedia": "pa_uswikimedia",
}
# Codes that Wikimedia made up, or uses for another language than the standard does. English spares loading Babel.
_LANGUAGES = {
    "als": "Alemannic",
    "bat-smg": "Samogitian",
    "be-tarask": "Belarusian (Taraškievica)",
    "bh": "Bhojpuri",
    "cbk-zam": "Chavacano",
    "en": "English",
    "fiu-vro": "Võro",
    "map-bms": "Banyumasan",
    "nrm": "Norman",
    "roa-rup": "Aromanian",
    "roa-tara": "Tarantino",
    "nds-nl": "Dutch Low Saxon",
    "simple": "Simple English",
    "zh-classical": "Classical Chinese",
    "zh-min-nan": "Southern Min",
    "zh-yue": "Cantonese",
}


def project_of_host(host: str) -> str:
    """Give the project code of a host, mobile or not: `en.m.wikipedia.org` is `en.wikipedia`."""
    return _HOST_EXTRAS.sub("", host.strip().lower())


def host_name(project: str) -> str:
    """Give a project's host without its `.org`: `en.wikipedia`, or `www.wikidata`."""
    return project if "." in project or project == "wikisource" else f"www.{project}"


def site_url(project: str) -> str:
    """Give a project's address: `https://en.wikipedia.org`, or `https://www.wikidata.org`."""
    return f"https://{host_name(project)}.org"


def is_project(code: str) -> bool:
    return bool(_PROJECT_CODE.fullmatch(code))


def database_name(project: str) -> str:
    """Give the name under which a project's SQL dumps are filed."""
    language, _, family = project.replace("-", "_").partition(".")
    # commons.wikimedia is commonswiki, but a chapter, nl.wikimedia, must not be taken for nlwiki.
    is_plain = family in ("", "wikipedia") or (family == "wikimedia" and len(language) > 3)
    return _DATABASES.get(project) or language + ("wiki" if is_plain else family)


def language_name(project: str) -> str | None:
    """Give the English name of an edition's language. A wiki such as Commons has none."""
    code, _, family = project.partition(".")
    if family in ("", "wikimedia"):  # The code of a chapter's wiki is a country's.
        return None
    if code in _LANGUAGES:
        return _LANGUAGES[code]
    from babel import Locale

    return Locale("en").languages.get(code)


def language_of(wiki: str) -> str:
    """Give the language code that a project code, an hourly code or a database name starts with."""
    return re.split(r"\.|(?<=.)wik", wiki, maxsplit=1)[0].replace("_", "-")
