"""A store of format 1 is seen in the current shapes, and keeps its synthetic label."""

import shutil
from pathlib import Path

import pytest

from wiki_attention.store.snapshot import SnapshotStore
from wiki_attention.store.synthetic import holds_synthetic

STORE = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("declared", ["true", "false"])
def test_an_unmarked_demo_is_known_by_its_config(tmp_path, declared):
    store = shutil.copytree(STORE, tmp_path / "intermediate")
    (tmp_path / "config.yaml").write_text(f"source: source\nsynthetic: {declared}\n")
    assert holds_synthetic(store) == (declared == "true")


def test_a_snapshot_has_the_tables_and_namespaces_of_today():
    snapshot = SnapshotStore(STORE / "snapshot", "enwiki").current()
    assert (snapshot.category_targets.tolist(), snapshot.descriptions.to_pylist()) == ([0, 1], [""])
    assert snapshot.namespaces.with_prefix(14, "Otters") == "Category:Otters"
    assert snapshot.namespaces.with_prefix(1, "Otter") == "Talk:Otter"
