"""Settings. Flags win over the environment, that over `.env`, and that over the config file."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from wiki_attention.base.dates import is_latest, parse_date, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.resources import DEFAULT_MEMORY, Resources, available_cores
from wiki_attention.base.user_yaml import MAX_YAML_BYTES, Section, YamlFile, explain, tidy_keys
from wiki_attention.base.wikis import database_name, is_project, project_of_host

WIKIMEDIA = "https://dumps.wikimedia.org"
ENV_PREFIX = "WIKI_ATTENTION_"

Agent = Literal["user", "automated", "spider"]
Access = Literal["desktop", "mobile-web", "mobile-app"]

_PATH_KEYS = ("themes", "tempdir")
_SOURCE_KEYS = ("source", "sql_source")
_CONFIG_NAMES = ("config.yaml", "config/config.yaml")
_CONTROL = re.compile(r"[\x00-\x1f]")


def _words(value: Any) -> Any:
    """Make a sorted list of one word, words with commas between them, or a list."""
    words = value.split(",") if isinstance(value, str) else value
    return sorted({str(word).strip().lower() for word in words}) if isinstance(words, list | tuple) else value


def _access(value: Any) -> Any:
    return [] if _words(value) in (["all"], ["all-access"]) else _words(value)


def _day(value: Any, *, end: bool = False) -> date:
    try:
        return parse_date(value, end=end)
    except UsageError as error:
        raise ValueError(error) from None


def _printable(value: Any) -> Any:
    """Refuse control characters. In double quotes, YAML reads the `\\t` of `C:\\temp` as a tab."""
    if isinstance(value, str) and _CONTROL.search(value.strip()):
        raise ValueError(f"{value!r} holds a control character; put text with backslashes in single quotes")
    return value


Place = Annotated[Path, BeforeValidator(_printable)]
Address = Annotated[str, BeforeValidator(_printable)]


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^/\s]+\S*", value, re.I):
        raise ValueError(f"{value!r} is not a URL that starts with https:// or http://")
    return value.rstrip("/")


Url = Annotated[Address, AfterValidator(_web_address)]


class Pageviews(Section):
    agent: Annotated[tuple[Agent, ...], BeforeValidator(_words), Field(min_length=1)] = ("user",)
    access: Annotated[tuple[Access, ...], BeforeValidator(_access)] = ()
    start_date: Annotated[
        date | Literal["latest"] | None, BeforeValidator(lambda v: "latest" if is_latest(v) else _day(v))
    ] = None
    # None stands for `latest`.
    end_date: Annotated[date | None, BeforeValidator(lambda v: None if is_latest(v) else _day(v, end=True))] = None

    @model_validator(mode="after")
    def _in_order(self) -> "Pageviews":
        try:
            parse_range(self.start_date, self.end_date, latest=lambda: date.min)
        except UsageError as error:
            raise ValueError(error) from None
        return self


class SnapshotChoice(Section):
    wiki: Annotated[str | None, Field(pattern=r"^[a-z0-9_]+$"), BeforeValidator(lambda v: str(v).lower())] = None
    dump_date: Annotated[str, BeforeValidator(lambda v: "latest" if is_latest(v) else f"{_day(v):%Y%m%d}")] = "latest"


class Hierarchy(Section):
    depth: Annotated[int, Field(ge=0, le=10)] = 1


class Retry(Section):
    """How long to wait for a server, in seconds."""

    timeout: Annotated[float, Field(gt=0, le=3600)] = 30  # Of silence, after which a transfer has stalled.
    wait: Annotated[float, Field(gt=0, le=600)] = 1  # Before the first retry. It doubles with each.
    give_up_after: Annotated[float, Field(ge=0, le=7 * 86400)] = 1800  # Of waiting for a server to come back.


class Api(Section):
    """Where `--online` asks. `{project}` stands for a project code such as en.wikipedia."""

    pageviews: Url = "https://wikimedia.org/api/rest_v1/metrics/pageviews"
    wiki: Url = "https://{project}.org/w/api.php"


class Paths(Section):
    raw: Place = Path("data/raw")
    wikidumps: Place = Path("data/raw/wikidumps")
    intermediate: Place = Path("data/intermediate")
    processed: Place = Path("data/processed")


class Config(Section):
    project: str = "en.wikipedia"
    source: Address = WIKIMEDIA
    sql_source: Address | None = None
    themes: Place | None = None
    # None stands for `examples` where the theme file has any, and else for `walk`.
    method: Annotated[Literal["examples", "walk"] | None, BeforeValidator(lambda v: str(v).strip().lower())] = None
    main_page: str | None = None
    synthetic: bool = False
    pageviews: Pageviews = Field(default_factory=Pageviews)
    snapshot: SnapshotChoice = Field(default_factory=SnapshotChoice)
    hierarchy: Hierarchy = Field(default_factory=Hierarchy)
    api: Api = Field(default_factory=Api)
    paths: Paths = Field(default_factory=Paths)
    contact: Annotated[str | None, Field(pattern=r"^[ -~]+$")] = None
    connections: Annotated[int, Field(ge=1, le=64)] = 3
    retry: Retry = Field(default_factory=Retry)
    keep_raw: bool = False
    threads: Annotated[int, Field(ge=1, le=1024, default_factory=available_cores)]
    memory: ByteSize = ByteSize(DEFAULT_MEMORY)
    tempdir: Place | None = None

    _files: tuple[Path, ...] = PrivateAttr(())
    _other_themes: tuple[Path, ...] = PrivateAttr(())
    _has_store: bool = PrivateAttr(True)

    @field_validator("project")
    @classmethod
    def _project_code(cls, value: str) -> str:
        code = project_of_host(value)
        if not is_project(code):
            raise ValueError(f"{value!r} is not a project code such as en.wikipedia or fr.wiktionary")
        return code

    @field_validator("memory")
    @classmethod
    def _enough_memory(cls, value: ByteSize) -> ByteSize:
        if value < 100 * 10**6:
            raise ValueError("give at least 100MB, with its unit, such as 2GB")
        return value

    @property
    def wiki(self) -> str:
        """The database name, under which the SQL dumps are filed."""
        return self.snapshot.wiki or database_name(self.project)

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that settings are read from: the config, if there is one, and `.env`."""
        return self._files

    @property
    def theme_files(self) -> tuple[Path, ...]:
        """The theme file in use, if it is the user's, and any that it overrides."""
        return (*filter(None, [self.themes]), *self._other_themes)

    def require_store(self) -> None:
        """Refuse work on stored data when nothing says where that is. Online answers need no config."""
        if not self._has_store:
            raise UsageError(
                "there is no config.yaml in this folder or above it. Write one with `wiki-attention init`, "
                "name one with --config, or try `wiki-attention demo`. "
                "`views`, `decay`, `top` and `totals` need none with --online."
            )

    @property
    def downloads(self) -> Path:
        """Where downloaded bytes wait until they are stored."""
        return self.paths.raw / f"{self.project}.downloads"

    @property
    def resources(self) -> Resources:
        return Resources(self.threads, int(self.memory), self.tempdir or self.paths.intermediate)


def load_config(file: Path | None = None, data: Path | None = None, **overrides: Any) -> Config:
    """Read the settings. `overrides` are shaped like the file; those that are None are ignored."""
    file = file or _find_config()
    home = _home(file) if file else Path.cwd()
    written = YamlFile(file) if file else None
    defaults = {"paths": {name: str(field.default) for name, field in Paths.model_fields.items()}}
    layers = [(defaults, home), (written.content if written else {}, home), *_environment(home)]
    if data is not None:
        under_data = {name: data / Path(path).relative_to("data") for name, path in defaults["paths"].items()}
        layers.append(({"paths": under_data}, Path.cwd()))
    config = _merge([*layers, (overrides, Path.cwd())], written)
    config._files = (*([file.resolve()] if file else []), home / ".env")
    overridden = (_anchored(layer, folder).get("themes") for layer, folder in layers)
    config._other_themes = tuple(Path(name) for name in overridden if isinstance(name, str))
    config._has_store = bool(file or data or overrides.get("source"))
    return config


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
        return Config.model_validate(settings)
    except ValidationError as error:
        faults = []
        for keys, cause in explain(error, Config):
            overridden = keys and any(_holds(layer, keys) for layer, _ in layers[2:])
            place = written and not overridden and (written.place(keys) or written.place(keys[:-1]))
            faults.append(f"{place or f'flags, .env or {ENV_PREFIX}* variables'}: {cause}")
        raise UsageError("\n".join(faults)) from None


def _find_config() -> Path | None:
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
    return 2 * sum(key.lower() in Config.model_fields for key in keys) > len(keys)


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
        if not isinstance(value, str | Path) or _CONTROL.search(text := str(value).strip()):
            return value
        # Path.expanduser would raise on a name such as `~old`.
        return str((folder / os.path.expanduser(text.replace("\\", "/"))).resolve())  # noqa: PTH111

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
