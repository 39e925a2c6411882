"""Theme files: each theme's seed categories, the examples to learn from, and the rules of the walk."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
from click import BOOL, IntRange

from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.settings import choice, list_of, mapping_of, number, text, tidy_keys
from wiki_attention.base.user_frame import UserFrame
from wiki_attention.base.user_yaml import YamlFile
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.pasted import parse_categories

BUILT_IN = Path(__file__).with_name("enwiki.yaml")
BUILT_IN_EXAMPLES = BUILT_IN.with_name("examples.csv")
BUILT_IN_PHRASES = BUILT_IN.with_name("phrases.yaml")
BUILT_IN_NAME = "built-in"  # What a theme file calls any of them.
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
_MISSPELT_LIKENESS = 0.8
TABLE_ENDINGS = (".csv", ".tsv")


def _pattern(value: Any) -> str:
    """Parse a regular expression. A space at either end is part of it."""
    pattern = value if isinstance(value, str) else text(value)
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        raise ValueError(error) from None
    return pattern


def _exclusions(value: Any) -> dict[str, str]:
    return mapping_of(text)(value) if isinstance(value, dict) else dict.fromkeys(list_of(text)(value), "")


Names = Annotated[tuple[str, ...], list_of(text)]
Patterns = Annotated[tuple[str, ...], list_of(_pattern)]


@dataclass(frozen=True)
class ThemeRules:
    """The keys of a theme file."""

    extends: Annotated[str | None, choice(BUILT_IN_NAME)] = None
    themes: Annotated[dict[str, tuple[str, ...]], mapping_of(list_of(text))] = field(default_factory=dict)
    examples: Names = ()
    exhaustive: Annotated[bool, BOOL] = False
    method: Annotated[str | None, choice("examples", "walk")] = None
    table: Annotated[str | None, text] = None
    depth: Annotated[int | None, IntRange(0, 1000)] = None
    block: Names = ()
    block_patterns: Patterns = ()
    fallback: Names = ()
    fallback_patterns: Patterns = ()
    biography_markers: Names = ()
    biography_patterns: Patterns = _BIOGRAPHY_PATTERNS
    biography_theme: Annotated[str | None, text] = None
    biographies: Annotated[str, choice("fallback", "always")] = "fallback"
    depth_decay: Annotated[float, number(0, 1, above=True)] = 1
    winner_takes_all: Annotated[bool, BOOL] = False
    exclude: Annotated[dict[str, str], _exclusions] = field(default_factory=dict)  # Each title, with its reason or "".

    @property
    def people_theme(self) -> str | None:
        """The theme where a biography goes when it has nothing else to go by."""
        wanted = spelling(self.biography_theme or "People_and_self")
        return next((name for name in self.themes if spelling(name) == wanted), None)


class ThemeFile:
    """A theme file, read and checked for one project. Without a path it is the built-in one.

    A table or a data frame in place of the file stands for a file that names only that table.
    `method` overrules the file's.
    """

    def __init__(
        self, source: Path | UserFrame | None, project: str = "en.wikipedia", method: str | None = None
    ) -> None:
        frame, path = (source, Path(source.name)) if isinstance(source, UserFrame) else (None, source)
        self.path, self.project = path or BUILT_IN, project
        self.name = str(path or "the built-in themes")
        if path is None and not project.endswith(".wikipedia"):
            raise UsageError(
                f"the built-in themes are Wikipedia's. For {project}, name a theme file under `themes:` in the config."
            )
        self._file = YamlFile(path) if path and not frame and path.suffix.lower() not in TABLE_ENDINGS else None
        if self._file:
            own = self._file.read(ThemeRules)
        else:
            own = ThemeRules(table=path.name) if path else ThemeRules(extends=BUILT_IN_NAME)
        self.rules = own
        self.built_in_seeds: set[str] = set()  # Titles of English Wikipedia, whatever the project.
        self._check_themes()
        if own.extends:
            self._extend()

        self.method = method or self.rules.method or ("examples" if self.rules.examples else "walk")
        examples = self.rules.examples if self.method == "examples" else ()
        self.has_built_in_examples = any(name.lower() == BUILT_IN_NAME for name in examples)
        self.own_examples = [self._beside(name) for name in examples if name.lower() != BUILT_IN_NAME]
        self.table: Path | UserFrame | None = frame or (self._beside(own.table) if own.table else None)
        self.built_in_themes = self._built_in_themes() if own.extends or self.has_built_in_examples else []
        for name in own.themes:
            if cause := misspelt_name(name, self.built_in_themes):
                raise self.fault(("themes", name), cause)
        self._check_rules()
        # The hash covers the parsed rules, so a new comment or line ending does not change it.
        self.hash = fingerprint(list(self.rules.themes), vars(self.rules), self.method, *self._digests())

    def fault(self, key: tuple[str | int, ...], cause: str) -> UsageError:
        """Make an error that names the file, and the key's line if the file has that key."""
        return UsageError(f"{(self._file and self._file.place(key)) or self.name}: {cause}")

    def categories(self, key: str, namespaces: Namespaces) -> list[str]:
        """Give the categories under a key such as `block`, as the wiki spells them."""
        return self._titles((key,), getattr(self.rules, key), namespaces)

    def seeds(self, namespaces: Namespaces) -> dict[str, str]:
        """Give each seed's title as the wiki spells it, with its theme."""
        blocked = set(self.categories("block", namespaces))
        owners: dict[str, str] = {}
        for theme, names in self.rules.themes.items():
            for place, title in enumerate(self._titles(("themes", theme), names, namespaces)):
                if owners.setdefault(title, theme) != theme:
                    raise self.fault(
                        ("themes", theme, place), f"the seed {title} is in both {owners[title]} and {theme}"
                    )
                if title in blocked:
                    raise self.fault(("themes", theme, place), f"{title} is both a seed and blocked")
        return owners

    def _titles(self, key: tuple[str, ...], names: tuple[str, ...], namespaces: Namespaces) -> list[str]:
        try:
            return parse_categories(names, self.project, namespaces)
        except UsageError as error:
            raise self.fault(key, str(error)) from None

    def _beside(self, name: str) -> Path:
        return self.path.parent / Path(name.replace("\\", "/")).expanduser()

    def _extend(self) -> None:
        """Put the file's rules on top of the built-in ones: lists add up, and any other value replaces.

        A category that the file names as a seed, or blocks, loses its built-in part.
        """
        own, base = self.rules, _built_in_rules()
        named = {*self.seeds(Namespaces()), *self.categories("block", Namespaces())}

        def unnamed(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(title for name in names if (title := name.replace(" ", "_")) not in named)

        themes = {theme: unnamed(seeds) for theme, seeds in base.themes.items()}
        self.built_in_seeds = {title for titles in themes.values() for title in titles}
        spelled = {spelling(theme): theme for theme in themes}
        for name, seeds in own.themes.items():
            theme = spelled.get(spelling(name), name)
            themes[theme] = seeds + themes.get(theme, ())
        base = replace(base, block=unnamed(base.block))
        changes = {key: getattr(own, key) for key in tidy_keys(self._file.content if self._file else {})}
        lists = {key: getattr(base, key) + value for key, value in changes.items() if isinstance(value, tuple)}
        changes |= lists | {"themes": themes}
        self.rules = replace(base, **changes)

    def _built_in_themes(self) -> list[str]:
        """List the twelve themes, each as this file spells it."""
        spelled = {spelling(theme): theme for theme in self.rules.themes}
        return [spelled.get(spelling(theme), theme) for theme in _built_in_rules().themes]

    def _digests(self) -> Iterator[str]:
        built_in = [BUILT_IN_EXAMPLES, BUILT_IN_PHRASES] * self.has_built_in_examples
        tables = [("examples", path) for path in built_in + self.own_examples]
        if isinstance(self.table, UserFrame):
            yield fingerprint(vars(self.table))
        for key, path in [*tables, ("table", self.table)] if isinstance(self.table, Path) else tables:
            try:
                with path.open("rb") as file:
                    yield hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise self.fault((key,), f"cannot read the table {path}: {error.strerror}") from None

    def _check_themes(self) -> None:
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

    def _check_rules(self) -> None:
        rules = self.rules
        if self.method == "examples" and not rules.examples:
            raise self.fault(("method",), "`method: examples` needs a table under `examples:`, or `examples: built-in`")
        if not rules.themes and not self.table and self.method == "walk":
            advice = "List their seeds under `themes:`, or name `examples:` or a `table:`"
            raise self.fault(("themes",), "the walk needs seeds" if rules.examples else f"it has no themes. {advice}")
        if len({*rules.themes, *self.built_in_themes}) > MAX_THEMES:
            raise self.fault(("themes",), f"more than the limit of {MAX_THEMES} themes")
        if (rules.biography_theme or rules.biographies == "always") and rules.people_theme is None:
            raise self.fault(("biography_theme",), "biography_theme must name one of the themes")
        self.seeds(Namespaces(capitalised=False))


@cache
def _built_in_rules() -> ThemeRules:
    return YamlFile(BUILT_IN).read(ThemeRules)


def spelling(theme: str) -> str:
    """Reduce a theme's name to what all ways of writing it have in common."""
    return "_".join(theme.lower().split())


def misspelt_name(theme: str, built_in: list[str]) -> str | None:
    """Say which of the built-in themes in use a new theme's name seems meant for, or return None if none."""
    names, spelled = {spelling(name): name for name in built_in}, spelling(theme)
    if not names or spelled in names:
        return None
    import difflib

    close = [name for name in names if name.startswith(f"{spelled}_")]
    if not (close := close or difflib.get_close_matches(spelled, names, 1, _MISSPELT_LIKENESS)):
        return None
    return f"{theme!r} is not a built-in theme; did you mean {names[close[0]]!r}? A new theme needs a name less like it"


def unfit_name(theme: str) -> str | None:
    """Say why no theme can have that name, or return None if one can."""
    if theme.lower() in (OTHER.lower(), "date"):
        return f"{theme!r} names a column of the exports; call the theme otherwise"
    if _UNPORTABLE.search(theme) or len(theme.encode()) > _MAX_NAME_BYTES:
        return f"the theme {theme!r} needs a name that every system allows for a file"
    return None
