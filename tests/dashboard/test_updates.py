"""A page that is left open while the data change."""

from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.dashboard import awkward_wiki
from tests.dashboard.browser import live, static
from tests.kit.source import SourceFolder, row


def test_the_server_follows_a_month_that_is_read_again(tmp_path):
    project = awkward_wiki.write_brief(tmp_path)
    with live(project) as address, httpx.Client(base_url=f"{address}api/", trust_env=False) as client:
        before = client.get("overview.json").json()
        [match] = client.get("search.json?q=particle 3").json()["articles"]
        SourceFolder(tmp_path).views("2023-01", [row("Particle_3", match["id"], dict.fromkeys(range(1, 6), 7))])
        project.run()
        page, after = (client.get(name).json() for name in (f"pages/{match['id']}.json", "overview.json"))
    assert page["views"] == after["themes"][0]["views"] == [7] * 5 + [None] * 26
    assert page["version"] == after["version"] != before["version"]


def test_a_page_reloads_when_the_server_is_restarted_on_other_data(awkward, brief, visit):
    with live(awkward) as address:
        reader = visit(address).open(theme="Theme_9")
    with live(brief, urlsplit(address).port):
        expect(reader["#standfirst"]).to_contain_text("1–31 Jan 2023")
        expect(reader[".notice"]).to_contain_text("There is no theme Theme_9.")
        reader.settle().page.close()
    reader.complaints[:] = [complaint for complaint in reader.complaints if "ERR_CONNECTION" not in complaint]


@pytest.mark.parametrize("mishap", ["stopped", "suspended"])
def test_a_page_says_that_its_server_is_gone_and_recovers_by_itself(live_reader, mishap):
    reader, held = live_reader.open(), []
    reader.page.route("**/api/**", lambda route: route.abort() if mishap == "stopped" else held.append(route))
    reader["#theme-picker select"].select_option("Theme 9")
    reader["#masthead input"].fill("mercury")
    expect(reader[".offline"]).to_contain_text("The server does not answer.")
    expect(reader["#masthead .results"]).to_contain_text("The search failed.")
    expect(reader["#daily"]).to_have_attribute("data-status", "error")
    reader.page.unroute_all(behavior="ignoreErrors")
    expect(reader["main > * > [data-status=ready]"]).to_have_count(4)
    expect(reader["#masthead [role=option]"].first).to_have_text("Mercury")
    expect(reader[".offline"]).to_have_count(0)
    reader.complaints[:] = [complaint for complaint in reader.complaints if "ERR_FAILED" not in complaint]


def test_a_page_reloads_rather_than_mix_two_static_copies(brief, visit, tmp_path):
    other = awkward_wiki.write(tmp_path / "other", {"This": ["Seed_2"], "That": ["Optics"]}, awkward_wiki.FIRST)
    with static(brief, tmp_path) as address:
        reader = visit(address).open(theme="Yes")
        other.site(tmp_path / "some" / "path")
        reader["#theme-picker select"].select_option("No")
        expect(reader["#theme-picker option"]).to_have_text(["This", "That", "Other"])
        reader.settle()
