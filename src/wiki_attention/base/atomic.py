"""Files and folders that appear whole or not at all."""

import errno
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.retry import retry

UNFINISHED = ".unfinished"
_FIRST_WAIT, _SECONDS_OF_PATIENCE = 0.01, 3


def draft_in(folder: Path, ending: str = UNFINISHED) -> Path:
    """Give a new hidden path in a folder. With the usual ending, `sweep_unfinished` removes what is left there."""
    return folder / f".{os.urandom(6).hex()}{ending}"


@contextmanager
def atomic_path(target: Path, ending: str = UNFINISHED) -> Iterator[Path]:
    """Yield a path at which to make a file or folder, which becomes `target` if the block succeeds.

    An existing file is replaced. A folder must be named after its inputs: if another process
    finished it first, theirs is kept.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_in(target.parent, ending)
    try:
        yield draft
        for file in draft.rglob("*") if draft.is_dir() else [draft]:
            if file.is_file():
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
        with suppress(FileExistsError):
            rename(draft, target)
    except PermissionError as error:
        raise WikiAttentionError(
            f"{target}: cannot be written ({error.strerror}). If another program has it open, close it there."
        ) from None
    except OSError as error:
        # Errors from write() name no file, and the draft's name would mean nothing to the user.
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, os.strerror(error.errno), str(target)) from None
        raise
    finally:
        remove(draft)


def real_path(path: Path) -> Path:
    """Give the file that writing to a path would reach. Any guard against overwriting must look there.

    `new/../list.csv` does not exist until the folder `new` is made, and is then `list.csv`.
    """
    return Path(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    """Tell whether a path is a pipe, a device or an open descriptor: something to write into, never to replace."""
    is_special = (each.exists() and not each.is_file() and not each.is_dir() for each in (path, real_path(path)))
    return _descriptor(path) is not None or any(is_special)


def _descriptor(path: Path) -> int | None:
    number = path.name if path.parent in (Path("/dev/fd"), Path("/proc/self/fd")) else ""
    return int(number) if number.isdecimal() else {"/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


@contextmanager
def output_file(target: Path) -> Iterator[BinaryIO]:
    """Open a file that the user named, which appears whole or not at all and keeps its permissions.

    A pipe or a device is written into, and a symlink is followed.
    """
    if is_stream(target):
        # Opening /dev/stdout anew would empty the file that the shell appends to.
        descriptor = _descriptor(target)
        with target.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = real_path(target) if target.is_symlink() or ".." in target.parts else target
    if target.exists() and not os.access(target, os.W_OK):
        raise WikiAttentionError(f"{target}: cannot be written, as it is read-only")
    # Its draft has an ending of its own, because a run sweeps the folders that it writes to.
    with atomic_path(target, ".draft") as draft, draft.open("wb") as stream:
        if target.is_file():
            with suppress(OSError):  # Some file systems have no permissions.
                shutil.copymode(target, draft)
        yield stream


def rename(source: Path, target: Path, *, wait: bool = True) -> None:
    """Move a file or folder. A file replaces a file, but a folder never replaces a folder: that is a FileExistsError.

    Windows refuses while a virus scanner or a reader holds either one, so a refusal is retried for a few seconds.
    Without `wait` it is raised at once, for tidying that can be left to a later command.
    """

    def attempt() -> None:
        if source.is_dir() and target.is_dir():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
        source.replace(target)

    if not wait:
        return attempt()
    retry(attempt, PermissionError, wait=_FIRST_WAIT, stop=lambda _, __, seconds: seconds >= _SECONDS_OF_PATIENCE)


def write_json(target: Path, value: Any) -> None:
    with atomic_path(target) as draft:
        draft.write_bytes((json.dumps(value, indent=1, ensure_ascii=False, default=str) + "\n").encode())


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def discard_file(file: Path) -> None:
    """Remove an outdated file, unless Windows refuses because a dashboard has it open. The next run tries again."""
    with suppress(PermissionError):
        file.unlink(missing_ok=True)


def discard_folder(folder: Path) -> None:
    """Remove an outdated folder so that no half of it is ever seen under its name."""
    doomed = draft_in(folder.parent)
    try:
        rename(folder, doomed)
    except PermissionError:
        return  # Windows refuses while a dashboard has it open. The next run tries again.
    remove(doomed)


def sweep_unfinished(folder: Path) -> None:
    """Remove what a killed run left. Call it only while holding the folder's lock."""
    for draft in list(folder.rglob(f".*{UNFINISHED}")):
        remove(draft)
