"""The manual's example of a new answer is one file, and works from both interfaces and on both sources."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import wiki_attention
from tests.docs.pages import DOCS, text_of
from tests.kit import cli_process
from tests.kit.api_server import CONTACT
from tests.kit.curves import Curves

ROW = "Otter,2023-01-04,900"


def test_one_file_makes_a_command_and_a_method_on_the_store_and_online(source, api, tmp_path):
    curves = Curves("2023-01-01", 10)
    curves.add("Otter", 100 + 800 * (np.arange(10) == 3))
    curves.stored(source)
    api.wikis["en.wikipedia"] = curves.served()
    package = shutil.copytree(Path(wiki_attention.__file__).parent, tmp_path / "copy" / "wiki_attention")
    [example] = re.findall(r"```python\n(.*?)```", text_of(DOCS / "architecture.md"), re.S)
    (package / "answers" / "peaks.py").write_text(example, encoding="utf-8")
    copied = {"PYTHONPATH": str(package.parent), "WIKI_ATTENTION_CONTACT": CONTACT, **api.environment}

    assert "peaks " in cli_process("--help", env=copied).stdout
    for options in ([], ["--online"]):
        assert ROW in cli_process("peaks", "Otter", *options, cwd=source.home, env=copied).stdout
    script = "import sys; sys.path.insert(0, sys.argv[1]); from wiki_attention import Project; "
    script += "print(Project().peaks(category='Arts').to_csv(index=False))"
    assert ROW in subprocess.check_output([sys.executable, "-c", script, package.parent], cwd=source.home, text=True)
