"""The usual way to filter hourly files: pandas reads each whole, in a process for each core.

python -m bench.baselines.pandas_filter SPELLINGS.txt FILES_DIR SAVE_DIR
"""

import csv
import functools
import sys
from multiprocessing import Pool
from pathlib import Path

import pandas as pd


def filter_file(spellings: list[str], out: Path, path: Path) -> None:
    columns = ["project", "name", "views", "bytes"]
    rows = pd.read_csv(path, sep=" ", names=columns, quoting=csv.QUOTE_NONE, na_filter=False)
    rows = rows[rows["project"] == "en"]
    rows[rows["name"].isin(spellings)][["name", "views"]].to_csv(out / path.name, sep=" ", header=False, index=False)


if __name__ == "__main__":
    names, files, out = map(Path, sys.argv[1:])
    out.mkdir()
    with Pool() as pool:
        pool.map(functools.partial(filter_file, names.read_text().split(), out), sorted(files.glob("*.gz")), 1)
