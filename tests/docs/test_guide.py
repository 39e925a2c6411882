"""The guide's examples run on the real counts that it quotes, and print what it shows."""

import re
import shlex
import shutil

import pytest

from tests.docs.pages import FENCED, GUIDE, Reader, text_of
from tests.kit import cli

# Stories have their own scores, and pinning their rows here would fail on every improvement.
NOT_PINNED = ("events",)


@pytest.mark.slow
def test_the_examples_print_what_the_guide_shows(mirror, real, tmp_path, monkeypatch):
    shutil.copytree(mirror.config.paths.intermediate.parent, tmp_path / "data")
    for name in ("config.yaml", "themes.yaml"):
        shutil.copy(real / "mirror" / name, tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    text = "".join(text_of(page) for page in sorted(GUIDE.glob("[1-6]-*.md")))
    reader = Reader(tmp_path)
    reader.follow("".join(re.findall(r"Save this as .+\n\n```csv\n[^`]+```\n", text)))
    shown = "".join(body for language, body in FENCED.findall(text) if language == "console")
    examples = re.findall(r"^\$ wiki-attention (.+)\n((?:[^$].*\n)*)", shown, re.M)
    assert len(examples) > 10
    for line, output in examples:
        command, *arguments = shlex.split(line)
        as_on_a_terminal = [] if command == "methods" or "--out" in arguments else ["--format", "table"]
        printed = cli(command, *arguments, *as_on_a_terminal, cwd=tmp_path).stdout
        assert printed if command in NOT_PINNED else printed == output, line
    [code] = (body for language, body in FENCED.findall(text) if language == "python")
    reader.execute(code)
    assert len(reader.names["queen"]) == 12
