"""Short hashes of a set of inputs or of a module's code, which tell whether a stored result is current."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from wiki_attention\.([\w.]+) import (.*)", re.M)


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:16]


@cache
def module_fingerprint(file: str) -> str:
    """Fingerprint a module's code together with that of all the package's modules that it imports, at any remove."""
    seen, waiting = set(), [Path(file)]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            waiting += _imported_by(path)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(seen, key=Path.as_posix))).hexdigest()[:16]


@cache
def _imported_by(path: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(path.read_bytes()):
        place = _PACKAGE.joinpath(*module.decode().split("."))
        if place.is_dir():
            found += [place / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names.decode())]]
        else:
            found.append(place.with_suffix(".py"))
    return [path for path in found if path.is_file()]
