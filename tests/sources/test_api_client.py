import itertools
import json
import threading
from dataclasses import replace
from datetime import date

import pytest

from tests.kit.api_fixtures import daily
from tests.kit.api_server import CONTACT, NO_ROWS, Reply, problem
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.sources import api_pace, api_wiki
from wiki_attention.sources.api_client import ApiClient, checked_contact
from wiki_attention.sources.api_pageviews import daily_views, top_list

HTML = b"<!DOCTYPE html><html><body>Please log in to the hotel's network.</body></html>"
FAULTS = {
    "500": Reply(500, b"upstream error"),
    "html": Reply(200, HTML, {"Content-Type": "text/html"}),
    "empty": Reply(200, b""),
    "other json": Reply(200, {"message": "ok"}),
    "no result": Reply(200, {"batchcomplete": True}),
    "dropped": lambda reply: replace(reply, cut=True),
    "half": lambda reply: Reply(200, json.dumps(reply.body).encode()[:-40]),
}
PLACES = ["aggregate", "user/Lutra/", "titles=Otter", "letitle=Otter", "siteinfo"]


def january(project, titles="Otter"):
    return list(project.views(titles, "2024-01", "2024-01", by="month", online=True).views)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_reply_is_asked_for_again_and_is_never_zero_or_cached(api, online, fault, place):
    api.fail(place, FAULTS[fault], times=8)
    with pytest.raises(WikiAttentionError, match=r"6 times\. The same command goes on"):
        january(online)
    assert january(online) == [3410]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (problem(404, "invalid route"), "invalid route"),
        (Reply(404, HTML), "404 Not Found, with a web page"),
        (problem(400, "end timestamp is invalid"), "end timestamp is invalid"),
        (Reply(403, b"Please set a user-agent"), f"403 Forbidden.*{CONTACT}"),
        (Reply(301, b"", {"Location": "/elsewhere"}), "leads to '/elsewhere'"),
        (Reply(503, b"", {"Retry-After": "3600"}), "stay away for 3,600 s"),
    ],
)
def test_a_refusal_is_named_and_not_repeated(api, online, reply, cause):
    api.fail("user/Lutra/", reply)
    with pytest.raises(WikiAttentionError, match=cause):
        january(online)
    assert len(api.asked("user/Lutra/")) == 1 and not api.asked("elsewhere")
    assert january(online) == [3410]


def test_an_error_of_the_wiki_comes_with_status_200(api, online):
    api.fail("titles=Otter", Reply(200, {"error": {"code": "readapidenied", "info": "You need read permission."}}))
    with pytest.raises(WikiAttentionError, match=r"readapidenied.*read permission"):
        january(online)


def test_a_continuation_that_never_ends(api, online):
    api.fail("titles=Otter", lambda reply: Reply(200, reply.body | {"continue": {"continue": "||"}}), times=99)
    with pytest.raises(WikiAttentionError, match="keeps sending the same part"):
        january(online)


def test_a_server_that_is_gone(api, online):
    api.stop()
    with pytest.raises(WikiAttentionError, match=r"could not connect.*3 times"):
        january(online)


@pytest.mark.parametrize("place", ["aggregate", "user/Otter/", "user/Lutra/"])
def test_a_passing_404_is_not_read_as_zero(api, online, place):
    api.fail(place, problem(404, NO_ROWS))
    assert january(online) == [3410]


def test_passing_404s_in_a_long_job_have_all_of_its_404s_asked_again(api, enwiki, online):
    titles = [f"Page {number}" for number in range(20)]
    for title in titles:
        enwiki.page(title), enwiki.page(f"Alias of {title}", to=title)
        enwiki.view(title, daily("2024-01-01", "2024-01-31", 10))
        enwiki.view(f"Alias of {title}", daily("2024-01-01", "2024-01-31", 1))
    api.fail("user/Alias", problem(404, NO_ROWS), times=12)
    assert january(online, titles) == [341] * 20


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_holds_for_every_connection(api, enwiki, online, status):
    for number in range(12):
        enwiki.page(f"Alias {number}", to="Otter")
        enwiki.view(f"Alias {number}", {date(2024, 1, 5): 1})
    api.delay = 0.05
    api.fail("per-article", Reply(status, b"Too many requests", {"Retry-After": "1"}))
    assert january(online) == [3422]
    times = [each.time for each in api.asked("per-article")]
    # Those that were under way, or just about to be, cannot know of it.
    assert sum(moment < times[0] + 1 for moment in times) <= 5 < len(times)


def test_maxlag_is_sent_and_obeyed(api, online, monkeypatch):
    monkeypatch.setattr(api_wiki, "_MAX_LAG", 0.1)
    api.fail("titles=Otter", Reply(200, {"error": {"code": "maxlag", "info": "Waiting"}}, {"Retry-After": "0.3"}))
    assert january(online) == [3410]
    refused, repeated = api.asked("titles=Otter")[:2]
    assert repeated.time - refused.time >= 0.3
    assert all("maxlag=5" in each.text for each in api.asked("api.php"))


def test_two_jobs_at_once_share_the_rate_limit(api, enwiki, tmp_path, monkeypatch):
    monkeypatch.setattr(api_pace, "REQUESTS_PER_MINUTE", 20)
    monkeypatch.setattr(api_pace, "MINUTE", 1)
    for number in range(22):
        enwiki.page(f"Alias {number}", to="Otter")
        enwiki.view(f"Alias {number}", {date(2024, 1, 5): 1})
    results = []
    jobs = [
        threading.Thread(target=lambda name=name: results.append(january(api.project(tmp_path / name))))
        for name in "ab"
    ]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    assert results == [[3432]] * 2
    # A busy machine can delay any request, but not send one early.
    times = sorted(each.time for each in api.requests)
    assert len(times) > 50 and times[-1] - times[0] > 1.9


def test_the_pace_of_short_and_long_jobs(api, monkeypatch):
    monkeypatch.setattr(api_pace, "MINUTE", 60)
    monkeypatch.setattr(api_pace.time, "time", lambda: 1e9)
    short = [api_pace.Pace(api.url, "one").reserve(evenly=False) for _ in range(201)]
    assert short == [number / 4 for number in range(200)] + [60]
    long = [api_pace.Pace(api.url, "another").reserve(evenly=True) for _ in range(300)]
    assert [later - earlier for earlier, later in itertools.pairwise(long)] == pytest.approx([0.3] * 299, abs=1e-4)


def test_three_connections_at_most_and_the_user_s_contact(api, enwiki, tmp_path):
    for number in range(20):
        enwiki.page(f"Alias {number}", to="Otter")
    api.delay = 0.03
    january(api.project(tmp_path, connections=16))
    assert api.most_active == 3
    assert all(
        each.agent.startswith("wiki-attention/") and f"({CONTACT}) httpx/" in each.agent for each in api.requests
    )


@pytest.mark.parametrize(("contact", "cause"), [(None, "your own e-mail address.*--contact"), ("Ada", "is no e-mail")])
def test_nothing_is_asked_without_a_contact(api, tmp_path, contact, cause):
    with pytest.raises(UsageError, match=cause):
        january(api.project(tmp_path, contact=contact))
    assert not api.requests


@pytest.mark.parametrize(
    ("contact", "is_recognised"),
    [
        ("ada@163.com", False),
        ("ada@etu.u-paris.fr", False),
        ("ada@etu.u-paris.fr; https://u-paris.fr/~ada", True),
        ("ada@u-paris.fr", True),
    ],
)
def test_a_contact_that_wikimedia_would_not_recognise(api, enwiki, tmp_path, contact, is_recognised):
    project = api.project(tmp_path, contact=contact)
    ApiClient(project.config, project.reporter).close()
    assert ("only 10 requests a minute" in project.reporter.text) != is_recognised and not api.requests


def test_a_range_that_the_gateway_gives_up_on_is_asked_in_parts(api, enwiki, online):
    enwiki.view("Otter", daily("2015-07-01", "2023-12-31", 1))
    api.longest_range = 1500
    assert online.views("Otter", by="year", online=True).views.sum() == 3106 + 91 * 110


def test_a_gateway_that_always_gives_up(api, online):
    api.fail("user/Otter/", Reply(504, b""), times=99)
    with pytest.raises(WikiAttentionError, match=r"504 Gateway Timeout, 6 times"):
        january(online)
    assert len(api.asked("user/Otter/")) < 15


def test_a_dead_proxy_is_named_without_its_password(api, online, monkeypatch):
    api.stop()
    monkeypatch.setenv("http_proxy", api.url.replace("//", "//ada:secret@"))
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(WikiAttentionError, match=r"through the proxy 127\.0\.0\.1:\d+, set by HTTP_PROXY") as caught:
        january(online)
    assert "secret" not in str(caught.value)


def test_the_manual_s_example_of_a_contact_is_not_for_wikimedia():
    with pytest.raises(UsageError, match="would share one rate limit"):
        checked_contact("you@example.org", "wikimedia.org")
    assert checked_contact("https://my.university.edu/~me", "wikimedia.org")


@pytest.fixture
def recorded(api, online, real):
    """Read a recorded reply as the answer to a request, or to a query's parameters."""
    client = ApiClient(online.config, online.reporter)

    def read(name, request=None, status=200):
        api.fail("", Reply(status, (real / "api" / f"{name}.json").read_bytes()))
        return client.fetch(request) if request else api_wiki.ask_wiki(client, "en.wikipedia", {}, whole=False)

    yield read
    client.close()


def test_recorded_replies_of_the_pageviews_api(api, recorded):
    def days(title, first, last):
        return daily_views(api.api["pageviews"], "en.wikipedia", title, "all-access", "user", first, last)

    august = date(2025, 8, 14), date(2025, 8, 19)
    assert list(recorded("pv_article_slash", days("HIV/AIDS", *august))) == [0, 2097, 2016, 2071, 2255, 2303]
    assert list(recorded("pv_article_sparse", days("A", date(2026, 8, 1), date(2026, 8, 7)))) == [0, 0, 0, 0, 1, 1, 0]
    assert recorded("pv_aggregate_daily", days(None, date(2025, 7, 1), date(2025, 7, 7)))[0] == 419_089
    assert recorded("pv_404_no_rows", days("A", *august), 404) is None
    with pytest.raises(WikiAttentionError, match="invalid route"):
        recorded("pv_404_invalid_route", days("A", *august), 404)
    listed = recorded("pv_top_day", top_list(api.api["pageviews"], "en.wikipedia", "all-access", date(2015, 10, 10)))
    assert listed["American_Horror_Story:_Hotel"] == 104_214


def test_recorded_replies_of_the_action_api(recorded):
    mixed = recorded("mw_resolve_mixed")
    assert [(page.title, page.missing) for page in mixed.pages] == [
        ("Nonexistent_page_xyz_123", True),
        ("Астрономія", False),
    ]
    assert (mixed.redirects[0].source, mixed.normalized[0].to) == ("Astronomy", "Астрономія")
    assert "disambiguation" in recorded("mw_resolve_disambiguation").pages[1].pageprops
    assert len(recorded("mw_redirects").pages[0].redirects) == 3
    first = recorded("mw_first_revision")
    assert first.is_cut and first.pages[0].revisions[0].timestamp.date() == date(2004, 3, 23)
    assert recorded("mw_categorymembers_continue").is_cut
    move = recorded("mw_moves_title_reused").logevents[1]
    assert (move.logpage, move.params.target_title) == (1758, "Марс_(планета)")
