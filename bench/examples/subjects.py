"""Measure themes that are taught from a few examples, on real articles and through the real pipeline.

    python -m bench.examples.subjects REAL_DATA [--tuning] [--examples 12] [--draws 3]

Infoboxes stand in for labels, and the model never sees them. The articles that have one are halved by a hash of
the title. Examples come from the first half. The tuning subjects are judged on the rest of that half, and the test
subjects on the second. Each subject is taught alone.
"""

import argparse
import tempfile
import zlib
from pathlib import Path

import pandas as pd
import yaml

from bench.examples.agreement import read_articles, themed_wiki
from wiki_attention import Project


def teach(config: Path, labels: pd.Series) -> Project:
    """Make a project whose only themes are learnt from `labels`, which gives the themes of some titles."""
    labels.rename_axis("title").rename("theme").to_csv(config.with_name("examples.csv"))
    config.with_name("taught.yaml").write_text("examples: examples.csv", "utf-8")
    return Project(config, themes=config.with_name("taught.yaml"))


def judge(project: Project, subject: str, is_member: pd.Series) -> dict[str, float]:
    """Give how much of what the subject takes of some titles is right, and how much of it is found."""
    workspace = project.workspace()
    weights, links = workspace.weights, workspace.weights.article_seeds
    is_taken = weights.seed_themes[links.targets[links.offsets[:-1]]] == weights.themes.index(subject)
    taken = is_member[is_member.index.isin(workspace.snapshot.articles["title"].filter(is_taken).to_pylist())]
    return {"right": taken.sum() / max(1, len(taken)), "found": taken.sum() / is_member.sum()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real", type=Path, help="the folder that holds articles/")
    parser.add_argument("--tuning", action="store_true", help="use the tuning subjects and articles")
    parser.add_argument("--examples", type=int, default=12, help="examples of each subject")
    parser.add_argument("--draws", type=int, default=3, help="random draws of them")
    arguments = parser.parse_args()
    articles = read_articles(arguments.real)
    subjects = yaml.safe_load(Path(__file__).with_name("subjects.yaml").read_bytes())
    boxed = articles.dropna(subset="infobox").drop_duplicates("title")
    infoboxes = boxed.infobox.set_axis(boxed.title.str.replace(" ", "_"))
    is_first = boxed.title.map(lambda title: zlib.crc32(title.encode()) % 2 == 0).to_numpy()
    first, judged = infoboxes[is_first], infoboxes[is_first == arguments.tuning]

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        themed_wiki(Path(scratch), articles)
        config = Path(scratch, "config.yaml")
        for subject, own in subjects["tuning" if arguments.tuning else "test"].items():
            members = pd.Series(subject, first.index[first.isin(own)])
            for draw in range(arguments.draws):
                labels = members.sample(frac=1, random_state=draw).head(arguments.examples)
                project = teach(config, labels)
                is_member = judged.drop(labels.index, errors="ignore").isin(own)
                rows.append({"subject": subject, "articles": is_member.sum()} | judge(project, subject, is_member))
    table = pd.DataFrame(rows).groupby("subject", sort=False).mean()
    table.loc["mean"] = table.mean()
    print(table.astype({"articles": int}).to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
