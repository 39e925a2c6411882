"""One module for each question. Its function of the same name is the command and the method of `Project`.

The function takes a wiki and its options, and returns an `Answer`. No answer imports another.
"""

import pkgutil
from pathlib import Path

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def summary(name: str) -> str:
    """Give the first line of an answer's module, without importing it and the libraries that it needs."""
    place = Path(__file__).with_name(name)
    with (place / "__init__.py" if place.is_dir() else place.with_suffix(".py")).open(encoding="utf-8") as file:
        return file.readline().strip().strip('"')
