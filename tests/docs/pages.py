"""Runs the examples of a page as its reader would."""

import contextlib
import io
import os
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd

from tests.kit import cli

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
GUIDE, REFERENCE = DOCS / "guide", DOCS / "reference"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def text_of(path):
    return path.read_text(encoding="utf-8")


class Reader:
    """Types the commands, saves the tables and runs the Python of a text, starting in `folder`."""

    def __init__(self, folder, run=cli):
        self.folder, self.names, self.done, self._run = folder, {}, [], run

    @classmethod
    def beside(cls, demo, folder, run=cli):
        """Start beside a copy of the demo, so that the examples which make it find it done."""
        shutil.copytree(demo.config.paths.intermediate.parent, folder / "wiki-attention-demo")
        return cls(folder, run)

    def follow(self, text):
        self.done = []
        for block in FENCED.finditer(text):
            language, body = block.groups()
            if language == "csv":
                name = re.search(r"Save this as `(.+)`:\s*$", text[: block.start()])[1]
                (self.folder / name).write_text(body, encoding="utf-8")
            elif language == "python":
                self.execute(body)
            elif language != "text":  # That is output.
                for line in body.splitlines():
                    self._type(*shlex.split(line))

    def execute(self, code):
        with contextlib.chdir(self.folder):
            exec(code, self.names)

    def printed(self, number):
        """The table on the stdout of the text's command with that number."""
        return pd.read_csv(io.StringIO(self.done[number].stdout))

    def saved(self, name):
        return pd.read_csv(self.folder / name)

    def _type(self, program, *arguments):
        if program == "cd":
            self.folder /= arguments[0]
        else:
            assert program == "wiki-attention"
            assert "--online" not in arguments or "127.0.0.1" in os.environ["WIKI_ATTENTION_API__PAGEVIEWS"]
            self.done.append(self._run(*arguments, cwd=self.folder))
