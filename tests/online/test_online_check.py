"""`check --online` against an API that agrees with the store, and against ones that differ."""

import json
from datetime import date

import pytest

from tests.kit.api_fixtures import daily
from tests.kit.api_server import CONTACT, Reply
from tests.kit.commands import cli
from tests.kit.curves import Curves
from tests.kit.source import Messages, SourceFolder
from wiki_attention import Project
from wiki_attention.base.errors import UsageError

DAY, RESTATED = date(2025, 2, 3), date(2025, 3, 2)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Thirty articles from January 2025 to 5 March. The API is known to have restated March."""
    curves, source = Curves("2025-01-01", 64), SourceFolder(tmp_path_factory.mktemp("checked"))
    curves.add("Main_Page", 1_000_000)
    for number in range(30):
        curves.add(f"Page_{number}", 3000 - 100 * number)
    curves.add("Alias", 500, to="Page_0")
    curves.stored(source)
    return curves, source


@pytest.fixture
def served(stored, api):
    api.wikis["en.wikipedia"] = stored[0].served()
    return api.wikis["en.wikipedia"]


@pytest.fixture
def project(stored, api, served):
    return Project(stored[1].config, reporter=Messages(), api=api.api, contact=CONTACT, retry={"wait": 0.01})


def figures(facts):
    return [facts[f"{kind}_{state}_online"] for kind in ("days", "pages") for state in ("compared", "equal")]


def test_equal_counts_pass_and_the_sample_reaches_from_the_most_to_the_least_read(project, api):
    facts = project.check(online=True)
    assert figures(facts) == [59, 59, 10, 10] and not facts["problems"]
    assert api.asked("/Alias/") and api.asked("/Page_29/")
    assert "days_equal_online" not in project.check()


def test_expected_differences_are_explained(project, served):
    served.view("Page_0", {DAY: 300, RESTATED: 10**6})
    del served.pages["Page 29"]
    served.move("Page 1", "Renamed", "2026-02-01", redirect=True)
    for by_day in served.counts.values():
        by_day.pop(date(2025, 1, 1), None)
    facts = project.check(online=True)
    assert figures(facts) == [58, 57, 9, 8] and not facts["problems"]
    for words in (
        "as the API has no counts of them: 2025-01-01",
        "known to differ, are the days of 2025-03-01 to 2025-08-31",
        "Page_29 (deleted or merged since the snapshot)",
        "Page_0 on 1 day, most on 2025-02-03, when the store has 3,500 views and the API 3,800",
        "by page id, and the API by title",
    ):
        assert words in project.reporter.text


def test_a_page_that_differs_fails_even_after_a_check_that_passed(project, served):
    assert not project.check(online=True)["problems"]
    served.view("Page_29", daily("2025-02-01", "2025-02-10", 50))
    [problem] = project.check(online=True)["problems"]
    assert problem.startswith("Page_29 is over 5% off the API on 10 days, most on 2025-02-01, when the store has 100")


def test_a_total_that_differs_fails_the_command(stored, served, api, monkeypatch):
    for name, value in api.environment.items():
        monkeypatch.setenv(name, value)
    command = "check", "--online", "--config", stored[1].config, "--format", "json"
    assert "needs your own e-mail address" in cli(*command, status=2).stderr
    cli(*command, "--contact", CONTACT)
    served.view("Special:Search", {DAY: 50_000})
    done = cli(*command, "--contact", CONTACT, status=1)
    assert "total is over 1% off the API's on 1 day, most on 2025-02-03" in done.stderr
    assert figures(json.loads(done.stdout)) == [59, 58, 10, 10]


def test_nothing_compared_is_no_pass(project, served, api):
    served.pages.clear()
    assert project.check(online=True)["problems"] == ["No page of the sample could be compared with the API."]
    api.fail("aggregate", Reply(403, b"No."))
    facts = project.check(online=True)
    assert "403" in facts["problems"][0] and facts["snapshot"]
    served.counts.clear()
    served.view("Main_Page", {date(2024, 1, 1): 5})
    with pytest.raises(UsageError, match="none of the store's days can be compared"):
        project.check(online=True)
