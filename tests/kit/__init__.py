"""What tests share: small sources in the true formats, and ways to run the product on them."""

import csv

import pytest

from tests.kit.commands import cli, cli_process

__all__ = ["cli", "cli_process", "read_csv", "tree_bytes"]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tree_bytes(folder, skip=("provenance.json",)):
    """Every file below a folder, to compare two runs."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name not in skip)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def seeds(quick, slow):
    """Give the seeds from 0 on as parameters, of which only the first few run without --slow."""
    return [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= quick)) for seed in range(quick + slow)]
