"""What tests share: small sources in the true formats, and ways to run the product on them."""

import csv
import os
import subprocess
import sys


def cli(*arguments, status=0, cwd=None, env=None, stdin=None):
    """Run the real command in a new process. It must end with `status`, and never with a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", "wiki_attention", *map(str, arguments)],
        capture_output=True,
        cwd=cwd,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
        input=stdin,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tree_bytes(folder, skip=("provenance.json",)):
    """Every file below a folder, to compare two runs."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name not in skip)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
