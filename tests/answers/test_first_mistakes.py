"""What a newcomer types gets the right answer, or a message that leads to it."""

import pandas as pd
import pytest

from tests.kit import cli
from wiki_attention import Project
from wiki_attention.base.errors import UsageError


@pytest.fixture
def project(demo, source):
    return Project(demo.config.paths.intermediate.parent / "config.yaml", reporter=source.messages)


def test_compare_names_the_days_that_it_used(project, source):
    project.compare("2022-12..2023-01", pages=0)
    assert "Earlier: 2021-12-02 to 2022-01-01 (31 days). Recent: 2022-12-01 to 2022-12-31 (31 days)." in (
        source.messages.text
    )


def test_one_day_does_not_stand_for_a_year(project):
    with pytest.raises(UsageError, match="only 1 of these 365 days"):
        project.compare("2019")


def test_rankings_name_their_days(project, source):
    assert project.top(3, period="2020-02").equals(project.top(3, "2020-02-01", "2020-02-29"))
    project.trending("2020-02-29", window=7)
    assert "Views of 2020-02-01 to 2020-02-29 (29 days)." in source.messages.text
    assert "Earlier: 2020-02-16 to 2020-02-22. Recent: 2020-02-23 to 2020-02-29." in source.messages.text


def test_a_range_outside_the_store_is_told_what_is_stored(project, source):
    assert project.views("Pi", "2013", "2013", by="year")["status"].tolist() == ["missing"]
    assert "The store spans 2019-01-01 to 2022-12-31" in source.messages.text


def test_a_file_is_not_taken_for_a_title(project, tmp_path):
    (tmp_path / "pages.csv").write_text("Pi\n")
    with pytest.raises(UsageError, match="is a file, not a title"):
        project.views(str(tmp_path / "pages.csv"))
    assert set(project.views("x" * 300 + ".csv", by="year")["status"]) == {"unknown"}


def test_a_frames_headings_are_not_taken_for_titles(project):
    assert set(project.views(pd.DataFrame({"title": ["Pi"]}))["title"]) == {"Pi"}


def test_text_in_place_of_a_count_is_named(project):
    with pytest.raises(UsageError, match="n must be a whole number, not 'people'"):
        project.events("people")


def test_explain_without_a_theme_lists_the_themes(project):
    with pytest.raises(UsageError, match="'2021-04-13' is not one of the themes"):
        project.explain("2021-04-13")


def test_csv_is_not_written_under_a_spreadsheets_name(demo, tmp_path):
    home, out = demo.config.paths.intermediate.parent, tmp_path / "totals.xls"
    assert ".csv, .json, .parquet or .xlsx" in cli("totals", "--out", out, cwd=home, status=2).stderr
    assert not out.exists()
    cli("totals", "--out", out, "--format", "csv", cwd=home)
    assert out.read_text().startswith("period,views")
