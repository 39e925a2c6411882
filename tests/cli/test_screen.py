"""Wide answers fit a terminal, and keep their columns everywhere else."""

import pytest

from tests.kit import cli

QUESTIONS = [
    ("events", "--bots"),
    ("events", "--pages"),
    ("explain", "history", "2019-11-12"),
    ("explain", "Strelsau Cathedral fire"),
]


@pytest.mark.parametrize("width", [80, 160])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_table_fits_and_names_the_columns_that_it_lacks(demo, monkeypatch, tmp_path, question, width):
    monkeypatch.setenv("COLUMNS", str(width))
    home = demo.config.paths.intermediate.parent
    asked = *question, "--config", home / "config.yaml", "--data", home
    done, rows = cli(*asked, "--format", "table"), cli(*asked).stdout.splitlines()
    lines = done.stdout.splitlines()
    shown, columns = lines[0].split(), rows[0].split(",")
    assert max(map(len, lines)) <= width and len(lines) == len(rows)
    assert {"rank", "title", "excess"} <= set(shown) and not {"views", "whole_excess"} & set(shown)
    assert all(name in done.stderr for name in {"views", "whole_excess", "page_id"} & set(columns))
    cli(*asked, "--format", "table", "--out", tmp_path / "table.txt")
    assert (tmp_path / "table.txt").read_text("utf-8").splitlines()[0].split() == columns
