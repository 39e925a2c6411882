"""The guard that keeps an output off a project's config, theme files, stored data and other inputs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from wiki_attention.base.atomic import is_stream, real_path
from wiki_attention.base.errors import UsageError
from wiki_attention.base.settings import list_of, text, tidy_keys
from wiki_attention.base.user_yaml import YamlFile
from wiki_attention.config import Config

_STORED = ("views", "snapshot", "cache", "api", "exports.json", "run.lock", "SYNTHETIC.txt")
_DUMP_ENDINGS = (".gz", ".bz2")


def check_outputs(config: Config, outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse outputs that would replace a file of the project, one of `inputs`, or each other."""
    files: dict[Path, Path] = {}
    for output in outputs:
        real = real_path(output)
        if is_stream(output):
            continue
        if real in files:
            raise UsageError(f"{output} is named for two outputs; give each a file of its own")
        if real.is_dir():
            raise UsageError(f"{output} is a folder; name a file")
        if _is_stored(config, real):
            raise UsageError(f"{output} is among the project's stored data; name a file elsewhere")
        files[real] = output
    existing = [real for real in files if real.is_file()]
    for source in _input_files(config, inputs) if existing else ():
        for real in existing:
            with suppress(OSError):  # An input that is missing cannot be replaced.
                if real.samefile(source):
                    raise UsageError(f"{files[real]} is one of the inputs; name another file to write")


def _is_stored(config: Config, path: Path) -> bool:
    store = config.paths.intermediate
    sources = [Path(source) for source in (config.source, config.sql_source) if source and "://" not in source]
    folders = [*(store / name for name in _STORED), config.downloads]
    folders += [source / name for source in sources for name in ("other", config.wiki)]
    if path.suffix in _DUMP_ENDINGS:  # These folders may hold the user's own files too.
        folders += [*sources, config.paths.raw, config.paths.wikidumps]
    return any(path.is_relative_to(real_path(folder)) for folder in folders)


def _input_files(config: Config, inputs: Iterable[Path]) -> Iterator[Path]:
    yield from inputs
    yield from config.files
    for theme_file in config.theme_files:
        yield theme_file
        with suppress(UsageError, ValueError):  # Its faults are for its reader to report.
            keys = tidy_keys(YamlFile(theme_file).content) if theme_file.suffix.lower() not in (".csv", ".tsv") else {}
            for name in (name for key in ("table", "examples") for name in list_of(text)(keys.get(key, ""))):
                yield theme_file.parent / Path(name.replace("\\", "/")).expanduser()
