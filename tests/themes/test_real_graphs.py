from collections import Counter

import yaml

from bench import mapping_samples
from wiki_attention import Project
from wiki_attention.themes.theme_file import BUILT_IN


def test_no_real_biography_is_left_in_other_or_votes_by_its_year(real, tmp_path):
    graph = mapping_samples.english_india(real)
    config = mapping_samples.write_source(tmp_path, graph, Counter({"Andaman_Islands": 1}))
    rules, present = yaml.safe_load(BUILT_IN.read_bytes()), {name.replace("_", " ") for name in graph.with_members}
    # The extract holds no seed of some themes.
    themes = {name: seeds for name, seeds in rules["themes"].items() if present.intersection(seeds)}
    file = tmp_path / "themes.yaml"
    file.write_text(yaml.safe_dump(rules | {"method": "walk", "themes": themes}, sort_keys=False), "utf-8")
    project = Project(config, themes=file)
    project.snapshot()
    project.ingest()
    people = [title for title, own in graph.articles.items() if "Living_people" in own][::20]
    listed = project.why(people, categories=True)
    markers = listed[listed.category.str.fullmatch(r"Living_people|\d+_births")]
    assert len(markers) > len(people) > 300
    assert markers.seeds.isna().all()
    assert "Other" not in set(project.why(people).theme)
