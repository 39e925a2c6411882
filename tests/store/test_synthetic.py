"""Synthetic and real data never share a store."""

import pytest

from tests.kit import tree_bytes
from wiki_attention.base.errors import UsageError
from wiki_attention.config import config_from
from wiki_attention.demo import prepare_demo
from wiki_attention.store.synthetic import claim_store, holds_synthetic, mark_synthetic


def claim(home, source, synthetic=False):
    settings = {"source": str(source), "synthetic": synthetic, "paths": {"intermediate": str(home / "intermediate")}}
    claim_store(config_from(settings))
    (home / "intermediate" / "views").mkdir(parents=True, exist_ok=True)
    (home / "intermediate" / "views" / "2024-01.parquet").touch()
    return holds_synthetic(home / "intermediate")


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_store_keeps_to_the_kind_of_data_that_it_began_with(tmp_path, is_marked):
    made_up, real = tmp_path / "demo" / "source", tmp_path / "mirror"
    made_up.mkdir(parents=True)
    if is_marked:
        mark_synthetic(made_up)
    real.mkdir()
    assert not claim(tmp_path / "mine", real)
    assert claim(tmp_path / "demo", made_up, not is_marked)
    for source, synthetic in [(made_up, not is_marked), (real, True)]:
        with pytest.raises(UsageError, match=r"store of real data, and .* has synthetic data"):
            claim(tmp_path / "mine", source, synthetic)
    for source, synthetic in [(real, False), (real, True), ("http://127.0.0.1:9", False)]:
        with pytest.raises(UsageError, match=r"store of synthetic data, and .* has real data"):
            claim(tmp_path / "demo", source, synthetic)


def test_an_unmarked_store_is_known_by_its_snapshot(small):
    small.project().snapshot()
    config = small.project(synthetic=True).config
    claim_store(config)
    assert holds_synthetic(config.paths.intermediate)


@pytest.mark.parametrize("name", ["intermediate/views/x", "source/enwiki/x", "config/config.yaml", "config.yaml"])
def test_the_demo_leaves_a_real_folder_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("project: de.wikipedia\n")
    before = tree_bytes(tmp_path)
    with pytest.raises(UsageError, match="give the demo a folder of its own"):
        prepare_demo(tmp_path)
    assert tree_bytes(tmp_path) == before
