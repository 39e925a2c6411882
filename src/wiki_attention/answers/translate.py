"""Write another project's themes to FILE, in this wiki's language."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import yaml

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.atomic import atomic_path, real_path
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, PYTHON_ONLY, Option
from wiki_attention.counts.answer import Answer
from wiki_attention.formats.tables import write_table
from wiki_attention.store.protected import check_outputs
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.translate import CARRIED, Entry, Translation
from wiki_attention.workspace import Workspace

_HEADING = """\
# Carried from {name} through Wikidata: {origin.wiki} of {origin.date} to {target.wiki} of {target.date}.
# Each wiki has its own category graph, so check the result with `wiki-attention audit`.

"""


def translate(
    wiki: StoredWiki,
    file: Annotated[PathLike, Option("The theme file to write. Its tables go beside it.", flag=ARGUMENT)],
    origin: Annotated[Any, Option("The project whose themes to carry.", flag=PYTHON_ONLY)],
) -> Answer:
    """Write another project's themes to a file, in this wiki's language. Both projects need a snapshot.

    It gives `key, theme, title, translation, status` for each name in the old file.
    """
    return Answer(_carry(origin.workspace(), wiki.workspace, Path(file)), about="themes")


def _carry(origin: Workspace, target: Workspace, path: Path) -> pa.Table:
    beside = {"table": path.with_suffix(".csv"), "examples": path.with_suffix(".examples.csv")}
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{path}: give the new theme file a name that ends in .yaml")
    old = origin.theme_file
    outputs = [path, *[beside["table"]] * bool(old.table), *[beside["examples"]] * bool(old.own_examples)]
    for file in outputs:
        if real_path(file).exists():
            raise UsageError(f"{file} already exists; move it, or choose another name")
    for workspace in (origin, target):
        check_outputs(replace(workspace.config, themes=None), outputs)
    translation = Translation(origin.theme_file, origin.snapshot, target.snapshot)
    rules = translation.rules
    for key, rows in translation.tables.items():
        write_table(beside[key], rows, "csv")
        rules[key] = beside[key].name if key == "table" else [*rules.get(key, ()), beside[key].name]
    heading = _HEADING.format(
        name=origin.theme_file.path.name, origin=origin.snapshot.info, target=target.snapshot.info
    )
    with atomic_path(path) as draft:
        draft.write_bytes((heading + yaml.safe_dump(rules, allow_unicode=True, sort_keys=False, width=2**20)).encode())
    _report(target, translation, path)
    schema = pa.schema(dict.fromkeys(Entry._fields, pa.string()))
    return pa.Table.from_pylist([entry._asdict() for entry in translation.report], schema)


def _report(target: Workspace, translation: Translation, path: Path) -> None:
    reporter, seeds = target.reporter, [entry for entry in translation.report if entry.key == "themes"]
    reporter.note(f"Wrote {path}, with {sum(entry.status == CARRIED for entry in seeds)} of {len(seeds)} seeds.")
    if lost := Counter(entry.key for entry in translation.report if entry.status != CARRIED):
        reporter.warn("not carried, or only in part: " + ", ".join(f"{n:,} under {key}" for key, n in lost.items()))
    if translation.lost_themes:
        reporter.warn(f"nothing is left of these themes, so the file lacks them: {', '.join(translation.lost_themes)}")
