"""Settings. Flags win over the environment, that over `.env`, and that over the config file."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ByteSize, Field, ValidationError, field_validator, model_validator

from wiki_attention.base.dates import parse_date, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.resources import DEFAULT_MEMORY, Resources, available_cores
from wiki_attention.base.user_yaml import Section, YamlFile, explain, tidy_keys

WIKIMEDIA = "https://dumps.wikimedia.org"
ENV_PREFIX = "WIKI_ATTENTION_"

Agent = Literal["user", "automated", "spider"]
Access = Literal["desktop", "mobile-web", "mobile-app"]

_PATH_KEYS = ("themes", "tempdir")
_SOURCE_KEYS = ("source", "sql_source")
_ODD_DATABASES = {"be-tarask.wikipedia": "be_x_oldwiki"}
_CONTROL = re.compile(r"[\x00-\x1f]")


def _words(value: Any) -> Any:
    """One word, words with commas between them, or a list: all give the same sorted list."""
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
    """In double quotes, YAML reads the `\\t` of `C:\\temp` as a tab."""
    if isinstance(value, str) and _CONTROL.search(value.strip()):
        raise ValueError(f"{value!r} holds a control character; put text with backslashes in single quotes")
    return value


Place = Annotated[Path, BeforeValidator(_printable)]
Address = Annotated[str, BeforeValidator(_printable)]


def _is_latest(value: Any) -> bool:
    return str(value).strip().lower() == "latest"


class Pageviews(Section):
    agent: Annotated[tuple[Agent, ...], BeforeValidator(_words), Field(min_length=1)] = ("user",)
    access: Annotated[tuple[Access, ...], BeforeValidator(_access)] = ()
    start_date: Annotated[date | None, BeforeValidator(_day)] = None
    # None stands for `latest`.
    end_date: Annotated[date | None, BeforeValidator(lambda v: None if _is_latest(v) else _day(v, end=True))] = None

    @model_validator(mode="after")
    def _in_order(self) -> "Pageviews":
        try:
            parse_range(self.start_date, self.end_date)
        except UsageError as error:
            raise ValueError(error) from None
        return self


class SnapshotChoice(Section):
    wiki: Annotated[str | None, Field(pattern=r"^[a-z0-9_]+$"), BeforeValidator(lambda v: str(v).lower())] = None
    dump_date: Annotated[str, BeforeValidator(lambda v: "latest" if _is_latest(v) else f"{_day(v):%Y%m%d}")] = "latest"


class Hierarchy(Section):
    depth: Annotated[int, Field(ge=0, le=10)] = 1


class Retry(Section):
    """In seconds."""

    timeout: Annotated[float, Field(gt=0, le=3600)] = 30  # Of silence, after which a transfer has stalled.
    wait: Annotated[float, Field(gt=0, le=600)] = 1  # Before the first retry. It doubles with each.
    give_up_after: Annotated[float, Field(ge=0, le=7 * 86400)] = 1800  # Of waiting for a server to come back.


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
    main_page: str | None = None
    synthetic: bool = False
    pageviews: Pageviews = Field(default_factory=Pageviews)
    snapshot: SnapshotChoice = Field(default_factory=SnapshotChoice)
    hierarchy: Hierarchy = Field(default_factory=Hierarchy)
    paths: Paths = Field(default_factory=Paths)
    contact: Annotated[str | None, Field(pattern=r"^[ -~]+$")] = None
    connections: Annotated[int, Field(ge=1, le=64)] = 3
    retry: Retry = Field(default_factory=Retry)
    keep_raw: bool = False
    threads: Annotated[int, Field(ge=1, le=1024, default_factory=available_cores)]
    memory: ByteSize = ByteSize(DEFAULT_MEMORY)
    tempdir: Place | None = None

    @field_validator("project")
    @classmethod
    def _project_code(cls, value: str) -> str:
        code = value.lower().removeprefix("https://").removeprefix("www.").rstrip("/").removesuffix(".org")
        if not re.fullmatch(r"[a-z0-9-]+\.wik[a-z]+|wikidata|mediawiki|wikifunctions|wikisource", code):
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
        language, _, family = self.project.replace("-", "_").partition(".")
        # commons.wikimedia is commonswiki, but a chapter, nl.wikimedia, must not be taken for nlwiki.
        is_plain = family in ("", "wikipedia") or (family == "wikimedia" and len(language) > 3)
        return self.snapshot.wiki or _ODD_DATABASES.get(self.project) or language + ("wiki" if is_plain else family)

    @property
    def downloads(self) -> Path:
        """Where downloaded bytes wait until they are stored."""
        return self.paths.raw / f"{self.project}.downloads"

    @property
    def resources(self) -> Resources:
        return Resources(self.threads, int(self.memory), self.tempdir or self.paths.intermediate)


def load_config(file: Path | None = None, data: Path | None = None, **overrides: Any) -> Config:
    """Read the settings. `overrides` are shaped like the file; those that are None are ignored."""
    file, home = _locate(file, required=data is None and not overrides.get("source"))
    written = YamlFile(file) if file else None
    defaults = {"paths": {name: str(field.default) for name, field in Paths.model_fields.items()}}
    layers = [(defaults, home), (written.content if written else {}, home), *_environment(home)]
    if data is not None:
        under_data = {name: data / Path(path).relative_to("data") for name, path in defaults["paths"].items()}
        layers.append(({"paths": under_data}, Path.cwd()))
    return _merge([*layers, (overrides, Path.cwd())], written)


def config_from(settings: dict[str, Any]) -> Config:
    """A config from these settings alone."""
    return _merge([(settings, Path.cwd())], None)


def _merge(layers: list[tuple[dict[str, Any], Path]], written: YamlFile | None) -> Config:
    """Later layers win. If there is a file, it is the second layer."""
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


def _locate(file: Path | None, *, required: bool) -> tuple[Path | None, Path]:
    """The config file, and the folder at which its relative paths start."""
    file = file or next((path for path in map(Path, ("config.yaml", "config/config.yaml")) if path.is_file()), None)
    if file is None:
        if required:
            raise UsageError(
                "there is no config.yaml in this folder. Write one with `wiki-attention init`, "
                "name one with --config, or try `wiki-attention demo`."
            )
        return None, Path.cwd()
    path = file.resolve()
    return file, path.parent.parent if path.parts[-2:] == ("config", "config.yaml") else path.parent


def _environment(home: Path) -> list[tuple[dict[str, Any], Path]]:
    """`WIKI_ATTENTION_PAGEVIEWS__AGENT=user` sets `pageviews.agent`."""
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
    """The layer without its blanks, and with its relative paths starting at `folder`."""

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
