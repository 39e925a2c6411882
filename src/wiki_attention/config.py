"""Settings. Flags win over the environment, that over `.env`, and that over the config file."""

import os
import re
from dataclasses import dataclass, field, fields, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from click import BOOL, IntRange

from wiki_attention.base.dates import is_latest, parse_date, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.resources import DEFAULT_MEMORY, Resources, available_cores
from wiki_attention.base.settings import (
    SettingsError,
    byte_size,
    choice,
    list_of,
    number,
    read_settings,
    text,
    tidy_keys,
)
from wiki_attention.base.user_frame import UserFrame, is_frame
from wiki_attention.base.user_yaml import MAX_YAML_BYTES, YamlFile
from wiki_attention.base.wikis import database_name, is_project, project_of_host

WIKIMEDIA = "https://dumps.wikimedia.org"
WIKIMEDIA_ANALYTICS = "https://analytics.wikimedia.org"
ENV_PREFIX = "WIKI_ATTENTION_"

Agent = Literal["user", "automated", "spider"]
Access = Literal["desktop", "mobile-web", "mobile-app"]

_PATH_KEYS = ("themes", "tempdir")
_SOURCE_KEYS = ("source", "sql_source", "country_source")
_CONFIG_NAMES = ("config.yaml", "config/config.yaml")
_CONTROL = re.compile(r"[\x00-\x1f]")
_LEAST_MEMORY = 100 * 10**6


def _words(value: Any, *allowed: str) -> tuple[str, ...]:
    """Parse one word, words with commas between them, or a list, into a sorted tuple."""
    return tuple(sorted(set(list_of(choice(*allowed))(value.split(",") if isinstance(value, str) else value))))


def _agents(value: Any) -> tuple[str, ...]:
    if not (agents := _words(value, *get_args(Agent))):
        raise ValueError("name at least one agent")
    return agents


def _access(value: Any) -> tuple[str, ...]:
    words = _words(value, *get_args(Access), "all", "all-access")
    return () if {"all", "all-access"} & set(words) else words


def _address(value: Any) -> str:
    """Parse a path or URL. In double quotes, YAML reads the `\\t` of `C:\\temp` as a tab."""
    if _CONTROL.search(address := text(value)):
        raise ValueError(f"{value!r} holds a control character; put text with backslashes in single quotes")
    return address


def _path(value: Any) -> Path:
    return Path(_address(value))


def _url(value: Any) -> str:
    if not re.fullmatch(r"https?://[^/\s]+\S*", url := _address(value), re.I):
        raise ValueError(f"{url!r} is not a URL that starts with https:// or http://")
    return url.rstrip("/")


def _project(value: Any) -> str:
    if not is_project(code := project_of_host(text(value))):
        raise ValueError(f"{value!r} is not a project code such as en.wikipedia or fr.wiktionary")
    return code


def _database(value: Any) -> str:
    if not re.fullmatch(r"[a-z0-9_]+", name := text(value).lower()):
        raise ValueError(f"{value!r} is not a database name such as enwiki")
    return name


def _contact(value: Any) -> str:
    if not re.fullmatch(r"[ -~]+", contact := text(value)):
        raise ValueError(f"{value!r} goes into an HTTP header, so write it in plain ASCII")
    return contact


def _memory(value: Any) -> int:
    if (size := byte_size(value)) < _LEAST_MEMORY:
        raise ValueError("give at least 100MB, with its unit, such as 2GB")
    return size


@dataclass(frozen=True)
class Pageviews:
    agent: Annotated[tuple[Agent, ...], _agents] = ("user",)
    access: Annotated[tuple[Access, ...], _access] = ()  # Empty for all.
    start_date: Annotated[date | Literal["latest"] | None, lambda v: "latest" if is_latest(v) else parse_date(v)] = None
    # None stands for `latest`.
    end_date: Annotated[date | None, lambda v: None if is_latest(v) else parse_date(v, end=True)] = None

    def __post_init__(self) -> None:
        parse_range(self.start_date, self.end_date, latest=lambda: date.min)


@dataclass(frozen=True)
class SnapshotChoice:
    wiki: Annotated[str | None, _database] = None
    dump_date: Annotated[str, lambda v: "latest" if is_latest(v) else f"{parse_date(v):%Y%m%d}"] = "latest"
    links: Annotated[bool, BOOL] = True  # Whether a new snapshot reads `pagelinks`.


@dataclass(frozen=True)
class Hierarchy:
    depth: Annotated[int, IntRange(0, 10)] = 1


@dataclass(frozen=True)
class Retry:
    """How long to wait for a server, in seconds."""

    timeout: Annotated[float, number(0, 3600, above=True)] = 30  # Of silence, after which a transfer has stalled.
    wait: Annotated[float, number(0, 600, above=True)] = 1  # Before the first retry. It doubles with each.
    give_up_after: Annotated[float, number(0, 7 * 86400)] = 1800  # Of waiting for a server to come back.


@dataclass(frozen=True)
class Api:
    """Where `--online` asks. `{project}` stands for a project code such as en.wikipedia."""

    pageviews: Annotated[str, _url] = "https://wikimedia.org/api/rest_v1/metrics/pageviews"
    wiki: Annotated[str, _url] = "https://{project}.org/w/api.php"


@dataclass(frozen=True)
class Paths:
    raw: Annotated[Path, _path] = Path("data/raw")
    wikidumps: Annotated[Path, _path] = Path("data/raw/wikidumps")
    intermediate: Annotated[Path, _path] = Path("data/intermediate")
    processed: Annotated[Path, _path] = Path("data/processed")


@dataclass(frozen=True)
class Config:
    """All settings. docs/reference/configuration.md describes the keys."""

    project: Annotated[str, _project] = "en.wikipedia"
    source: Annotated[str, _address] = WIKIMEDIA
    sql_source: Annotated[str | None, _address] = None
    country_source: Annotated[str | None, _address] = None
    themes: Annotated[Path | UserFrame | None, lambda v: v if isinstance(v, UserFrame) else _path(v)] = None
    # None stands for `examples` where the theme file has any, and else for `walk`.
    method: Annotated[Literal["examples", "walk"] | None, choice("examples", "walk")] = None
    main_page: Annotated[str | None, text] = None
    synthetic: Annotated[bool, BOOL] = False
    pageviews: Pageviews = field(default_factory=Pageviews)
    snapshot: SnapshotChoice = field(default_factory=SnapshotChoice)
    hierarchy: Hierarchy = field(default_factory=Hierarchy)
    api: Api = field(default_factory=Api)
    paths: Paths = field(default_factory=Paths)
    contact: Annotated[str | None, _contact] = None
    connections: Annotated[int, IntRange(1, 64)] = 3
    retry: Retry = field(default_factory=Retry)
    keep_raw: Annotated[bool, BOOL] = False
    threads: Annotated[int, IntRange(1, 1024)] = field(default_factory=available_cores)
    memory: Annotated[int, _memory] = DEFAULT_MEMORY
    tempdir: Annotated[Path | None, _path] = None

    # The fields below cannot be set. They record where the settings came from.
    given: frozenset[str] = frozenset()  # The keys that were set.
    files: tuple[Path, ...] = ()  # The config file, if there is one, and `.env`.
    theme_files: tuple[Path, ...] = ()  # The user's theme file, and any that it overrides.
    has_store: bool = True
    is_trial: bool = False  # Whether a flag or an argument overrides the file's `themes` or `method`.

    @property
    def wiki(self) -> str:
        """The database name, under which the SQL dumps are filed."""
        return self.snapshot.wiki or database_name(self.project)

    @property
    def country_location(self) -> str:
        """Where the views by country are. Wikimedia's server is asked only if it is the source of the dumps too."""
        return self.country_source or (WIKIMEDIA_ANALYTICS if self.source.rstrip("/") == WIKIMEDIA else self.source)

    def require_store(self) -> None:
        """Refuse work on stored data when nothing says where that is. Online answers need no config."""
        if not self.has_store:
            raise UsageError(
                "there is no config.yaml in this folder or above it. Write one with `wiki-attention init`, "
                "name one with --config, or try `wiki-attention demo`. "
                "Many answers, such as `views` and `top`, need none with --online."
            )

    @property
    def downloads(self) -> Path:
        """Where downloaded bytes wait until they are stored."""
        return self.paths.raw / f"{self.project}.downloads"

    @property
    def resources(self) -> Resources:
        return Resources(self.threads, self.memory, self.tempdir or self.paths.intermediate)


def load_config(file: Path | None = None, data: Path | None = None, **overrides: Any) -> Config:
    """Read the settings. `overrides` are shaped like the file; those that are None are ignored."""
    if is_frame(overrides.get("themes")):
        overrides["themes"] = UserFrame.of(overrides["themes"])
    file = file or find_config()
    home = _home(file) if file else Path.cwd()
    written = YamlFile(file) if file else None
    defaults = {"paths": {name: str(path) for name, path in vars(Paths()).items()}}
    layers = [(defaults, home), (written.content if written else {}, home), *_environment(home)]
    if data is not None:
        under_data = {name: data / Path(path).relative_to("data") for name, path in defaults["paths"].items()}
        layers.append(({"paths": under_data}, Path.cwd()))
    config = _merge([*layers, (overrides, Path.cwd())], written)
    themes = (_anchored(layer, folder).get("themes") for layer, folder in layers)
    return replace(
        config,
        files=(*([file.resolve()] if file else []), home / ".env"),
        theme_files=tuple(Path(name) for name in (config.themes, *themes) if isinstance(name, str | Path)),
        has_store=bool(file or data or overrides.get("source")),
        is_trial=bool(overrides.get("themes") or overrides.get("method")),
    )


def config_from(settings: dict[str, Any]) -> Config:
    """Make a config from these settings alone."""
    return _merge([(settings, Path.cwd())], None)


def _merge(layers: list[tuple[dict[str, Any], Path]], written: YamlFile | None) -> Config:
    """Merge layers of settings into a config. Later layers win; the file, if any, is the second."""
    settings: dict[str, Any] = {}
    for layer, folder in layers:
        for key, value in _anchored(layer, folder).items():
            both_sections = isinstance(value, dict) and isinstance(settings.get(key), dict)
            settings[key] = settings[key] | value if both_sections else value
    try:
        return replace(read_settings(Config, settings), given=frozenset(settings))
    except SettingsError as error:
        faults = []
        for keys, cause in error.explained():
            overridden = keys and any(_holds(layer, keys) for layer, _ in layers[2:])
            place = written and not overridden and (written.place(keys) or written.place(keys[:-1]))
            faults.append(f"{place or f'flags, .env or {ENV_PREFIX}* variables'}: {cause}")
        raise UsageError("\n".join(faults)) from None


def find_config() -> Path | None:
    """Find the config of this folder, or else of the nearest folder above it."""
    here = (path for path in map(Path, _CONFIG_NAMES) if path.is_file())
    above = (folder / name for folder in Path.cwd().parents for name in _CONFIG_NAMES)
    return next(here, None) or next(filter(_is_our_config, above), None)


def _is_our_config(path: Path) -> bool:
    """Tell whether most of a file's keys are ours. Many programs call their settings config.yaml."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            keys = re.findall(r"^[{\"']*(\w+)[\"']? *:", file.read(MAX_YAML_BYTES), re.M)
    except OSError:
        return False
    known = {each.name for each in fields(Config)}
    return 2 * sum(key.lower() in known for key in keys) > len(keys)


def _home(file: Path) -> Path:
    """Give the folder at which a config's relative paths start."""
    path = file.resolve()
    return path.parent.parent if path.parts[-2:] == ("config", "config.yaml") else path.parent


def _environment(home: Path) -> list[tuple[dict[str, Any], Path]]:
    """Read `.env` and the environment. `WIKI_ATTENTION_PAGEVIEWS__AGENT=user` sets `pageviews.agent`."""
    layers: list[tuple[dict[str, Any], Path]] = []
    for variables, folder in ((_dotenv(home / ".env"), home), (dict(os.environ), Path.cwd())):
        layer: dict[str, Any] = {}
        for name, value in variables.items():
            if name.upper().startswith(ENV_PREFIX):
                section, _, key = name[len(ENV_PREFIX) :].lower().partition("__")
                earlier = layer.get(section)
                layer[section] = {**(earlier if isinstance(earlier, dict) else {}), key: value} if key else value
        layers.append((layer, folder))
    return layers


def _dotenv(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        return dotenv_values(path, encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}, byte {error.start}: not UTF-8 text; save it as UTF-8") from None


def _anchored(layer: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Give the layer without its blanks, and with its relative paths starting at `folder`."""

    def absolute(value: Any) -> Any:
        if not isinstance(value, str | Path) or _CONTROL.search(name := str(value).strip()):
            return value
        # Path.expanduser would raise on a name such as `~old`.
        return str((folder / os.path.expanduser(name.replace("\\", "/"))).resolve())  # noqa: PTH111

    anchored = {}
    for key, value in tidy_keys(layer).items():
        if isinstance(value, dict):
            value = {name: absolute(item) if key == "paths" else item for name, item in tidy_keys(value).items()}
        elif key in _PATH_KEYS or (key in _SOURCE_KEYS and "://" not in str(value)):
            value = absolute(value)
        anchored[key] = value
    return anchored


def _holds(layer: dict[str, Any], key: tuple[str | int, ...]) -> bool:
    value = layer.get(str(key[0]))
    if isinstance(value, dict) and len(key) > 1:
        value = value.get(key[1])
    return bool(tidy_keys(value)) if isinstance(value, dict) else value is not None
