"""An answer's memory goes by its own size, and one that would not fit in `--memory` is refused with what it needs."""

import re
import signal
import threading
import tracemalloc

import numpy as np
import pytest

from tests.kit.commands import cli
from tests.kit.curves import Curves
from tests.kit.source import SourceFolder
from wiki_attention import Project
from wiki_attention.answers.decay import decay
from wiki_attention.answers.views import views
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.counts.pages import Pages
from wiki_attention.stored.wiki import StoredWiki

MB = 10**6
TITLES = ["Otter", "Beaver"]
# Each entry is a row of its own, so a small wiki can give a large answer.
MANY = {f"group {number}": TITLES for number in range(500)}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    curves, source = Curves("2023-01-01", 181), SourceFolder(tmp_path_factory.mktemp("memory"))
    for title in TITLES:
        curves.add(title, np.full(181, 500) + curves.news("2023-05-10", 10**4))
    curves.stored(source)
    return source.config


def with_memory(config, megabytes=4000):
    return Project(config, memory=f"{megabytes}MB")


def peak_of(answer, project, *arguments, **options):
    wiki = StoredWiki(project.workspace())
    tracemalloc.start()
    try:
        return answer(wiki, *arguments, **options).table, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_one_early_event_costs_no_more_than_any_other(config, tmp_path):
    rows = [f"Otter,{number},2023-05-10" for number in range(1000)]
    found = []
    for day in ("2023-05-11", "2001-05-05"):
        (tmp_path / "events.csv").write_text("\n".join(["title,group,date", *rows, f"Beaver,last,{day}"]))
        found.append(peak_of(decay, with_memory(config), Pages(file=tmp_path / "events.csv")))
    (usual, usual_peak), (early, early_peak) = found
    assert early[:1000] == usual[:1000] and early["status"][1000].as_py() == "missing"
    assert early_peak < usual_peak + 3 * MB


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (views, {"start": "2020", "end": "2023"}),
        (views, {"start": "2022", "end": "2023", "per_million": True, "details": True}),
        (views, {"start": "2023", "end": "2023", "baseline": True}),
        (views, {"start": "2023-01", "end": "2023-06", "split": "device"}),
        (views, {"align": "2023-02-01", "after": 400}),
        (decay, {"align": "2023-02-01", "after": 400}),
    ],
)
def test_a_large_table_is_refused_with_a_figure_that_covers_it(config, answer, options):
    with pytest.raises(
        WikiAttentionError, match=r"this answer needs about \d+ MB, and --memory allows 180 MB"
    ) as error:
        peak_of(answer, with_memory(config, 180), Pages(groups=MANY), **options)
    needed = int(re.search(r"about (\d+) MB", str(error.value))[1])
    _, peak = peak_of(answer, with_memory(config, needed + 1), Pages(groups=MANY), **options)
    assert 0.15 < peak / ((needed - 170) * MB) < 1  # The libraries take the other 170 MB.


def test_only_equal_weights_need_memory_for_every_page_and_day(config):
    project, periods = with_memory(config, 175), ("2023-01..2023-03", "2023-04..2023-06")
    assert len(project.compare(*periods, groups=MANY)) == len(MANY)
    with pytest.raises(WikiAttentionError, match="this answer needs about"):
        project.compare(*periods, groups=MANY, equal_weights=True)


def test_a_table_needs_more_as_text_in_columns_or_as_a_frame(config, tmp_path):
    (tmp_path / "many.csv").write_text("\n".join(["title,group", *(f"Otter,{number}" for number in range(1000))]))
    arguments = "views", "--config", config, "--titles", tmp_path / "many.csv", "--memory", "185MB"
    assert cli(*arguments).stdout.count("\n") == 181_001
    assert "this answer needs about" in cli(*arguments, "--format", "table", status=1).stderr
    with pytest.raises(WikiAttentionError, match="this answer needs about"):
        with_memory(config, 185).views(file=tmp_path / "many.csv")


def test_a_query_is_stopped_when_its_result_outgrows_memory(config):
    with pytest.raises(WikiAttentionError, match=r"rows take more than the 60 MB that --memory leaves"):
        with_memory(config, 350).sql("FROM range(1000000000000)")
    with pytest.raises(WikiAttentionError, match="this query needs about 320 MB"):
        with_memory(config, 300).sql("SELECT 1")


def test_a_fault_after_the_first_rows_of_a_query_is_the_querys(config):
    with pytest.raises(UsageError, match="too far"):
        with_memory(config).sql("SELECT if(range > 3000000, error('too far'), range) FROM range(4000000)")


def test_ctrl_c_stops_a_query(config):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            with_memory(config).sql("FROM range(1000000000000) WHERE range < 1000000 OR hash(range) = 1")
    finally:
        signal.signal(signal.SIGINT, before)
