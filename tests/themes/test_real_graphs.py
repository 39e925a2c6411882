from collections import Counter

from bench import mapping, mapping_samples


def test_no_real_biography_is_left_in_other_or_votes_by_its_year(real, tmp_path):
    graph = mapping_samples.english_india(real)
    project = mapping.open_project(tmp_path, graph, Counter({"Andaman_Islands": 1}), mapping.DEFAULT)
    people = [title for title, own in graph.articles.items() if "Living_people" in own][::20]
    listed = project.why(people, categories=True)
    markers = listed[listed.category.str.fullmatch(r"Living_people|\d+_births")]
    assert len(markers) > len(people) > 300
    assert markers.seeds.isna().all()
    assert "Other" not in set(project.why(people).theme)
