"""The file of provenance that lies beside each table and chart."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wiki_attention.base.atomic import is_stream, output_file
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.base.user_frame import UserFrame, is_frame

Record = dict[str, Any]

RECORD_ENDING = ".provenance.json"


def record_path(path: Path) -> Path:
    return path.with_name(path.name + RECORD_ENDING)


def write_record(kind: str, path: Path, record: Record) -> None:
    """Write the record of a `table` or a `chart` beside its finished file."""
    if not is_stream(path):
        text = json.dumps({kind: described(path), **record}, indent=1, ensure_ascii=False)
        with output_file(record_path(path)) as file:
            file.write(f"{text}\n".encode(errors="backslashreplace"))


def described(path: Path) -> dict[str, str]:
    """Give a file by name and content, so that a record is the same in any folder."""
    if not path.is_file():
        return {"name": path.name}
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def plain_arguments(arguments: Mapping[str, Any]) -> Record:
    """Turn a question's arguments into JSON values."""
    return {name: _plain(value) for name, value in sorted(arguments.items())}


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return described(value)
    if is_frame(value):
        frame = UserFrame.of(value)
        cells = frame.headings, frame.columns
        return {"name": "a data frame", "sha256": hashlib.sha256(repr(cells).encode(errors="replace")).hexdigest()}
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return sorted(value) if isinstance(value, set | frozenset) else list(value)
    if hasattr(value, "config"):  # Another project.
        return value.config.project
    return value.item() if hasattr(value, "item") else value


def check_writable(path: Path) -> None:
    """Try the folder with a file that leaves no trace, as permissions do not tell on every system."""
    try:
        real = path.resolve()
        folder = next(parent for parent in real.parents if parent.exists())
        if not folder.is_dir():
            raise UsageError(f"{path}: cannot be written, as {folder} is not a folder")
        if real.exists() and not os.access(real, os.W_OK):
            raise WikiAttentionError(f"{path}: cannot be written, as it is read-only")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise WikiAttentionError(f"{path}: cannot be written ({error.strerror})") from None
