import pytest

from wiki_attention.base.errors import UsageError
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.themes.theme_file import ThemeFile


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "themes.yaml").write_bytes(text.encode(encoding))
        return ThemeFile(tmp_path / "themes.yaml")

    return read


def test_titles_stay_text(read):
    seeds = read("themes:\n  No: [NaN, 007, C++, =1+1, 1e3, null, No, 2024-01-01]").seeds(Namespaces())
    assert seeds == dict.fromkeys(["NaN", "007", "C++", "=1+1", "1e3", "Null", "No", "2024-01-01"], "No")


@pytest.mark.parametrize(
    "seed",
    ["Visual arts", "visual_arts", "Category:Visual arts", "https://en.wikipedia.org/wiki/Category:Visual%20arts"],
)
def test_a_seed_as_people_write_it(read, seed):
    assert read(f"themes:\n  Arts: {seed}").seeds(Namespaces()) == {"Visual_arts": "Arts"}


def test_extending_adds_to_lists_and_moves_seeds(read):
    file = read("Extends: Built-in\ndepth: 4\nthemes:\n  health and fitness: [Sports, World]\nblock: [Film]")
    seeds, blocked = file.seeds(Namespaces()), file.categories("block", Namespaces())
    assert (file.method, file.rules.depth, len(file.rules.themes)) == ("examples", 4, 12)
    assert seeds["Sports"] == seeds["World"] == seeds["Medicine"] == "Health_and_fitness"
    assert {"Film", "Years"} <= set(blocked) - set(seeds)


def test_the_way_it_is_saved_changes_nothing(read):
    clean = read("themes:\n  Arts: [Décor]\ndepth: 3\n").hash
    assert (
        read("# Mine\r\nThemes:\r\n    Arts:\r\n    - Décor \r\n\r\nDEPTH: '3'\r\nblock:\r\n", "utf-8-sig").hash
        == clean
    )
    assert read("themes:\n  Arts: [Décor]\ndepth: 3\n", "utf-16").hash == clean
    assert read("themes:\n  Arts: [Décor]\ndepth: 4\n").hash != clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it has no themes"),
        ("themes:\n  other: [A]", "line 2: 'other' names a column"),
        ("themes:\n  a/b: [A]", "line 2: .* every system allows"),
        ("themes:\n  A b: [A]\n  a_b: [B]", "line 3: a_b and A b are the same theme"),
        ("themes:\n  A: []", "line 2: the theme A has no seeds"),
        ("themes:\n  A: [X]\n  B: [Category:X]", "line 3: the seed X is in both A and B"),
        ("themes:\n  A: [X]\nblock: [X]", "X is both a seed and blocked"),
        ("themes:\n  A: [X]\ndeph: 3", "line 3: unknown key 'deph'; did you mean 'depth'"),
        ("themes:\n  A: [X]\ndepth_decay: 2", "line 3: depth_decay"),
        ("themes:\n  A: [X]\nblock_patterns: ['(']", "line 3: block_patterns"),
        ("themes:\n  A: [X]\nbiographies: always", "biography_theme must name one of the themes"),
        ("examples: gone.csv", "line 1: cannot read the table .*gone.csv"),
        ("themes:\n  A: [X]\nmethod: examples", "line 3: `method: examples` needs a table"),
        ("examples: built-in\nmethod: walk", "the walk needs seeds"),
        ("extends: other.yaml", "line 1: extends"),
        ("table: gone.csv", "line 1: cannot read the table .*gone.csv"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(UsageError, match=f"themes.yaml.*{message}"):
        read(text)
