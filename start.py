"""Run wiki-attention, or its tests, from a checkout with nothing but Python.

    python start.py demo     or any other wiki-attention command
    python start.py test

The first call installs into `.venv`, and a later one does so again only if the project has changed.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def installed_from() -> str:
    """A digest of what an install depends on. Python sources are used in place, so they are not part of it."""
    named = ("pyproject.toml", "constraints.txt", "hatch_build.py", "web/index.html", "web/package-lock.json")
    palette = ROOT / "src" / "wiki_attention" / "publish" / "palette.json"
    files = [*(ROOT / name for name in named), palette, *sorted((ROOT / "web" / "src").rglob("*.*"))]
    return hashlib.sha256(b"".join([bytes(ROOT), *(file.read_bytes() for file in files)])).hexdigest()


def install(extras: str) -> None:
    stamp, digest = ENVIRONMENT / f"installed{extras}", installed_from()
    if stamp.is_file() and stamp.read_text() == digest:
        return
    print("Installing into .venv; this takes a minute or two.", file=sys.stderr, flush=True)
    if not PYTHON.exists() or subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call(
        [*pip, "--constraint", "constraints.txt", "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("The install failed. It needs to reach the package registries of Python and npm.")
    for installed in (stamp, ENVIRONMENT / "installed"):
        installed.write_text(digest)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"wiki-attention needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install("[test,bench]" if testing else "")
    # Ctrl-C reaches the command too, and the command decides how to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    if testing:
        return subprocess.call([PYTHON, "-m", "tests.check_all", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "wiki_attention", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
