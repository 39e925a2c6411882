"""Theme files: which seed categories each theme starts from, and the rules of the walk."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.user_yaml import Section, YamlFile
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.titles import canonical_titles, clean_titles

BUILT_IN = Path(__file__).with_name("enwiki.yaml")
OTHER = "Other"
MAX_THEMES, MAX_SEEDS = 200, 20_000

# These say that an article is about a person, and nothing about its subject.
_BIOGRAPHY_PATTERNS = (
    r"^(Possibly l|L)iving people$",
    r"^(AD )?(\d{1,4}s?|\d{1,2}(st|nd|rd|th)[- ](century|millennium))( BCE?| AD)? (births|deaths)$",
    r"^(Year|Date|Place) of (birth|death) (missing|unknown|uncertain)",
)
_UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$|^[.=+@-]|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
_MAX_NAME_BYTES = 100


def _listed(value: Any) -> Any:
    """A lone name stands for a list of one. Blank items are dropped."""
    items = [value] if isinstance(value, str) else value
    return [item for item in items if item != ""] if isinstance(items, list) else items


def _pattern(pattern: str) -> str:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        raise ValueError(error) from None
    return pattern


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Patterns = Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], BeforeValidator(_listed)]


class ThemeRules(Section):
    themes: Annotated[dict[str, Names], Field(min_length=1, max_length=MAX_THEMES)]
    table: str | None = None
    depth: Annotated[int | None, Field(ge=0, le=1000)] = None
    block: Names = ()
    block_patterns: Patterns = ()
    fallback: Names = ()
    fallback_patterns: Patterns = ()
    biography_markers: Names = ()
    biography_patterns: Patterns = _BIOGRAPHY_PATTERNS
    biography_theme: str | None = None
    biographies: Annotated[Literal["fallback", "always"], BeforeValidator(lambda v: str(v).lower())] = "fallback"
    depth_decay: Annotated[float, Field(gt=0, le=1)] = 1
    winner_takes_all: bool = False
    exclude: dict[str, str] = Field(default_factory=dict)  # Each title, with the reason if one is given.

    @field_validator("exclude", mode="before")
    @classmethod
    def _with_reasons(cls, value: Any) -> Any:
        items = _listed(value)
        is_list_of_titles = isinstance(items, list) and all(isinstance(item, str) for item in items)
        return dict.fromkeys(items, "") if is_list_of_titles else value

    @property
    def people_theme(self) -> str | None:
        """Where a biography goes when it has nothing else to go by."""
        wanted = (self.biography_theme or "People_and_self").replace(" ", "_").lower()
        return next((name for name in self.themes if name.replace(" ", "_").lower() == wanted), None)


class ThemeFile:
    def __init__(self, path: Path | None) -> None:
        self.path = path or BUILT_IN
        self._file = YamlFile(self.path)
        self.rules = self._file.parse(ThemeRules)
        # Of the meaning, not the bytes: a new comment or line ending redoes nothing.
        self.hash = fingerprint(list(self.rules.themes), self.rules.model_dump())
        self._check()

    def fault(self, key: tuple[str | int, ...], cause: str) -> UsageError:
        return UsageError(f"{self._file.place(key) or self.path}: {cause}")

    def _check(self) -> None:
        for name, seeds in self.rules.themes.items():
            if name.lower() in (OTHER.lower(), "date"):
                raise self.fault(("themes", name), f"{name!r} names a column of the exports; call the theme otherwise")
            if _UNPORTABLE.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
                raise self.fault(
                    ("themes", name), f"the theme {name!r} needs a name that every system allows for a file"
                )
            if not seeds:
                raise self.fault(("themes", name), f"the theme {name} has no seeds")
        if sum(map(len, self.rules.themes.values())) > MAX_SEEDS:
            raise self.fault(("themes",), f"more than the limit of {MAX_SEEDS:,} seeds")
        wants_people = self.rules.biography_theme or self.rules.biographies == "always"
        if wants_people and self.rules.people_theme is None:
            raise self.fault(("biography_theme",), "biography_theme must name one of the themes")
        self.seeds(Namespaces(capitalised=False))

    def seeds(self, namespaces: Namespaces) -> dict[str, str]:
        """Each seed's title as the wiki spells it, with its theme."""
        blocked = set(category_titles(self.rules.block, namespaces))
        owners: dict[str, str] = {}
        for theme, names in self.rules.themes.items():
            for number, title in enumerate(category_titles(names, namespaces)):
                if owners.setdefault(title, theme) != theme:
                    raise self.fault(
                        ("themes", theme, number), f"the seed {title} is in both {owners[title]} and {theme}"
                    )
                if title in blocked:
                    raise self.fault(("themes", theme, number), f"{title} is both a seed and blocked")
        return owners


def category_titles(names: Iterable[str], namespaces: Namespaces) -> list[str]:
    """Categories as people write them: spaces or underscores, with or without the prefix, or a URL."""
    bare = []
    for title in clean_titles(title_of_url(name) for name in names).to_pylist():
        prefix, colon, rest = title.partition(":")
        bare.append(rest.lstrip("_") if colon and prefix.rstrip("_").lower() in namespaces.category_prefixes else title)
    return canonical_titles(pa.array(bare, pa.string()), capitalised=namespaces.capitalised).to_pylist()


def title_of_url(text: str) -> str:
    """The title in a pasted `https://…/wiki/Title`. Any other text is a title already."""
    return urlsplit(text).path.removeprefix("/wiki/") if re.match(r"https?://[\w.-]+/wiki/", text) else text
