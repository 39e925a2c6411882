"""Theme files: which seed categories each theme starts from, and the rules of the walk."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator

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
    r"^(Living people|Possibly living people|Recent deaths)$",
    r"^(AD )?(\d{1,4}s?|\d{1,2}(st|nd|rd|th)[- ](century|millennium))( BCE?| AD)? (births|deaths)$",
    r"^(Year|Date|Place) of (birth|death) (missing|unknown|uncertain)",
)
_UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$|^[.=+@-]|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
_MAX_NAME_BYTES = 100
_TABLE_ENDINGS = (".csv", ".tsv")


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
# A space at either end of a pattern is part of it.
_Pattern = Annotated[str, StringConstraints(strip_whitespace=False), AfterValidator(_pattern)]
Patterns = Annotated[tuple[_Pattern, ...], BeforeValidator(_listed)]


class ThemeRules(Section):
    themes: Annotated[dict[str, Names], Field(max_length=MAX_THEMES, default_factory=dict)]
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
        wanted = spelling(self.biography_theme or "People_and_self")
        return next((name for name in self.themes if spelling(name) == wanted), None)


class ThemeFile:
    """A table in place of the file stands for a file that names only that table."""

    def __init__(self, path: Path | None, project: str = "en.wikipedia", method: str | None = None) -> None:
        self.path, self.project, self.method = path or BUILT_IN, project, method
        self._file = None if self.path.suffix.lower() in _TABLE_ENDINGS else YamlFile(self.path)
        self.rules = self._file.parse(ThemeRules) if self._file else ThemeRules(themes={}, table=self.path.name)
        table = self.rules.table
        self.table = self.path.parent / Path(table.replace("\\", "/")).expanduser() if table else None
        self._check()
        # Of the rules' meaning, not their bytes: a new comment or line ending redoes nothing.
        self.hash = fingerprint(list(self.rules.themes), self.rules.model_dump(), *self._table_digest())

    def fault(self, key: tuple[str | int, ...], cause: str) -> UsageError:
        return UsageError(f"{(self._file and self._file.place(key)) or self.path}: {cause}")

    def _table_digest(self) -> list[str]:
        if self.table is None:
            return []
        try:
            with self.table.open("rb") as file:
                return [hashlib.file_digest(file, "sha256").hexdigest()]
        except OSError as error:
            raise self.fault(("table",), f"cannot read the table {self.table}: {error.strerror}") from None

    def _check(self) -> None:
        if not self.rules.themes and not self.table:
            raise self.fault(("themes",), "it has no themes. List their seeds under `themes:`, or name a `table:`")
        spelled: dict[str, str] = {}
        for name, seeds in self.rules.themes.items():
            if cause := unfit_name(name):
                raise self.fault(("themes", name), cause)
            if spelled.setdefault(spelling(name), name) != name:
                raise self.fault(("themes", name), f"{name} and {spelled[spelling(name)]} are the same theme")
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


def spelling(theme: str) -> str:
    """What all ways of writing a theme's name have in common."""
    return "_".join(theme.lower().split())


def unfit_name(theme: str) -> str | None:
    """Why no theme can have that name."""
    if theme.lower() in (OTHER.lower(), "date"):
        return f"{theme!r} names a column of the exports; call the theme otherwise"
    if _UNPORTABLE.search(theme) or len(theme.encode()) > _MAX_NAME_BYTES:
        return f"the theme {theme!r} needs a name that every system allows for a file"
    return None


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
