"""python -m bench.corpus OUT --scale 1/7 --months 2024-01..2024-03"""

import argparse
import shutil
from datetime import date
from fractions import Fraction
from pathlib import Path

import numpy as np

from bench.corpus.generate import Recipe, generate
from bench.corpus.shape import Shape


def scale(text: str) -> float:
    value = float(Fraction(text))
    if not 1 / 10_000 <= value <= 10:
        raise argparse.ArgumentTypeError("must be from 1/10000 to 10")
    return value


def month(text: str) -> date:
    return date.fromisoformat(f"{text}-01")


def months(text: str) -> list[date]:
    first, _, last = text.partition("..")
    start, end = (np.datetime64(month(part), "M") for part in (first, last or first))
    if end < start:
        raise argparse.ArgumentTypeError("the last month is before the first")
    return np.arange(start, end + 1).tolist()


def setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    if name not in Shape._fields:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(Shape._fields)}")
    default = getattr(Shape(), name)
    if not default / 4 <= float(value) <= default * 3:
        raise argparse.ArgumentTypeError(f"{name} must be from {default / 4:g} to {default * 3:g}")
    return name, float(value)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.corpus", description="Generate a synthetic source.")
    add = parser.add_argument
    add("out", type=Path, help="the folder for source/, config.yaml and truth.json")
    add("--scale", type=scale, default="1/28", help="1 is the size of English Wikipedia (default: 1/28)")
    add("--months", type=months, default="2024-01", metavar="YYYY-MM[..YYYY-MM]")
    add("--seed", type=int, default=1)
    add("--daily", action="store_true", help="also write daily files that agree with the monthly ones")
    add("--idless-month", type=month, metavar="YYYY-MM", help="add a month with no ids and much junk")
    add("--no-neighbours", action="store_true", help="leave only a few blocks of other wikis")
    add("--no-sql", action="store_true", help="write views only")
    defaults = " ".join(f"{name}={value:g}" for name, value in Shape()._asdict().items())
    add("--shape", type=setting, nargs="+", default=[], metavar="NAME=VALUE", help=f"defaults: {defaults}")
    args = parser.parse_args()
    if not shutil.which("lbzip2"):
        parser.error("lbzip2 must be installed")
    recipe = Recipe(
        scale=args.scale,
        months=args.months,
        seed=args.seed,
        shape=Shape(**dict(args.shape)),
        idless_month=args.idless_month,
        daily=args.daily,
        neighbours=not args.no_neighbours,
        sql=not args.no_sql,
    )
    generate(args.out, recipe)


if __name__ == "__main__":
    main()
