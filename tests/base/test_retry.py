"""The policy for trying again, and renames that Windows refuses for a moment."""

import os
import subprocess
import sys

import pytest

from tests.kit import read_csv
from wiki_attention.base.atomic import rename
from wiki_attention.base.retry import retry


def failing(*errors):
    waiting = list(errors)

    def attempt():
        if waiting:
            raise waiting.pop(0)
        return "done"

    return attempt


def test_pauses_double_up_to_a_limit_and_the_last_error_is_raised():
    pauses = []
    with pytest.raises(KeyError, match="8"):
        attempt = failing(*map(KeyError, range(20)))
        retry(attempt, KeyError, wait=1, stop=lambda _, failures, __: failures == 9, sleep=pauses.append)
    assert [int(pause) for pause in pauses] == [1, 2, 4, 8, 16, 32, 60, 60]


def test_an_excused_error_has_no_pause_and_starts_the_count_again():
    pauses, attempt = [], failing(KeyError(), KeyError(), IndexError(), KeyError(), KeyError())
    options = {"stop": lambda _, failures, __: failures == 3, "is_excused": lambda error: type(error) is IndexError}
    assert retry(attempt, LookupError, wait=1, sleep=pauses.append, **options) == "done"
    assert [int(pause) for pause in pauses] == [1, 2, 1, 2]


def test_another_error_is_not_retried():
    with pytest.raises(ValueError):
        retry(failing(KeyError(), ValueError()), KeyError, wait=0, stop=lambda *_: False)


def test_tenacity_is_not_imported_while_nothing_fails(tmp_path):
    script = "import sys, pathlib, wiki_attention.base.atomic as a; a.write_json(pathlib.Path('a'), 1)"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'tenacity' not in sys.modules"], cwd=tmp_path, check=True)


def test_a_folder_never_replaces_a_folder(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    with pytest.raises(FileExistsError):
        rename(tmp_path / "a", tmp_path / "b")


def test_every_stage_and_a_site_succeed_when_each_rename_is_refused_at_first(small, monkeypatch):
    refused = set()

    def scanned(call):
        def move(source, target):
            if (source, target) not in refused:
                refused.add((source, target))
                raise PermissionError(13, "Access is denied", str(source))
            call(source, target)

        return move

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, scanned(getattr(os, name)))
    small.processed.mkdir(parents=True)
    (small.processed / "ledger.csv").write_text("mine")
    project = small.project()
    assert read_csv(project.run() / "macro_views_wide.csv")[0]["Nature"] == "5"
    assert (small.processed / "kept/1/ledger.csv").read_text() == "mine"
    assert (project.site(small.home / "site") / "index.html").is_file() and len(refused) > 30
