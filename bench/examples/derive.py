"""Derive the table of examples that the package ships from the editors' lists.

    python -m bench.examples.derive LISTS.parquet

LISTS.parquet has a row for each entry of a list: `title`, `list` and `section`, a path such as `Arts / Music`.
sections.yaml gives each section its theme. A title that two lists put under different themes is left out.
"""

import argparse
from pathlib import Path

import pandas as pd
import yaml

from wiki_attention.themes.theme_file import BUILT_IN_EXAMPLES

_SEPARATOR = " / "


def derive(lists: Path) -> pd.DataFrame:
    """Return `title` and `theme`, sorted by title."""
    sections = yaml.safe_load(Path(__file__).with_name("sections.yaml").read_bytes())
    themes = {(name, start): theme for name, own in sections.items() for theme in own for start in own[theme]}

    def theme_of(name: str, section: str) -> str:
        path = section.split(_SEPARATOR)
        starts = (_SEPARATOR.join(path[:length]) for length in range(len(path), 0, -1))
        return next((themes[name, start] for start in starts if (name, start) in themes), "none")

    entries = pd.read_parquet(lists, columns=["title", "list", "section"])
    entries["theme"] = list(map(theme_of, entries["list"], entries["section"]))
    labelled = entries.loc[entries.theme != "none", ["title", "theme"]].drop_duplicates()
    return labelled.drop_duplicates("title", keep=False).sort_values("title", ignore_index=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lists", type=Path)
    examples = derive(parser.parse_args().lists)
    examples.to_csv(BUILT_IN_EXAMPLES, index=False, lineterminator="\n")
    print(f"{len(examples):,} examples\n{examples.theme.value_counts().to_string(header=False)}")


if __name__ == "__main__":
    main()
