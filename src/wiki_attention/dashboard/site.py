"""Writing the static copy into a folder that may also hold the user's own files."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wiki_attention.base.atomic import UNFINISHED, real_path, rename
from wiki_attention.base.errors import UsageError
from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.bundle import CONTENT_POLICY, INDEX, bundle_files
from wiki_attention.dashboard.payloads import Payloads
from wiki_attention.dashboard.static_copy import StaticCopy
from wiki_attention.workspace import Workspace

_MANIFEST = ".wiki-attention-site"  # Lists the copy's files, one on each line.
_DRAFT = f"{_MANIFEST}{UNFINISHED}"
_FIRST_READ = (addresses.OVERVIEW, addresses.VERSION, INDEX)
_NAMED_IN_ERROR = 3


def write_site(workspace: Workspace, folder: Path) -> None:
    """Write the copy, and replace an earlier one once the new one is whole. No other file is touched."""
    folder, fixed = real_path(folder), bundle_files()
    policy = f'<head>\n    <meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}" />'
    fixed[INDEX] = fixed[INDEX].replace(b"<head>", policy.encode(), 1)
    _refuse_others_files(folder, [*fixed, *_FIRST_READ])

    payloads, draft = Payloads(workspace), folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # A killed command left it.
    try:
        names = [_write(draft, name, content) for name, content in fixed.items()]
        names += [_write(draft, name, payloads.encode(payload)) for name, payload in StaticCopy(payloads).files()]
        _refuse_others_files(folder, names)
        _move_in(draft, folder, names)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if not (folder / ".nojekyll").exists():
        (folder / ".nojekyll").touch()  # GitHub Pages then serves the files as they are.


def _own_files(folder: Path) -> set[str]:
    """Read the names of an earlier copy's files. None can lie outside the folder."""
    manifest = folder / _MANIFEST
    names = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    return {name for name in names if name and not Path(name).anchor and ".." not in Path(name).parts}


def _refuse_others_files(folder: Path, names: Iterable[str]) -> None:
    own = _own_files(folder)
    if taken := [name for name in names if name not in own and (folder / name).exists()]:
        listed = ", ".join(taken[:_NAMED_IN_ERROR])
        raise UsageError(f"{folder} already has {listed}, which a site would replace. Name another folder.")


def _write(folder: Path, name: str, content: bytes) -> str:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return name


def _move_in(draft: Path, folder: Path, names: list[str]) -> None:
    """Replace the old files by the draft's. The manifest lists both meanwhile, so a kill leaves no stray file."""

    def record(files: Iterable[str]) -> None:
        _write(draft, _MANIFEST, "".join(f"{name}\n" for name in sorted(files)).encode())
        rename(draft / _MANIFEST, folder / _MANIFEST)

    outdated = _own_files(folder) - set(names)
    record([*outdated, *names])
    for name in sorted(names, key=_FIRST_READ.__contains__):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        rename(draft / name, folder / name)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    for parent in sorted({parent for name in outdated for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It still holds files.
            (folder / parent).rmdir()
    record(names)
