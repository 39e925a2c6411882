"""The server's guards, the static copy's files, and the two commands."""

import http.client
import re
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from wiki_attention.base.errors import UsageError, WikiAttentionError


def get(address, path, **headers):
    """Sends the path as it is written, which httpx would tidy."""
    with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_the_server_answers_only_under_its_own_name(live_address):
    assert urlsplit(live_address).hostname == "127.0.0.1"
    assert get(live_address, "/", Host="localhost:1")[0] == 200
    assert get(live_address, "/api/overview.json", Host="elsewhere.example")[0] == 400


@pytest.mark.parametrize("path", ["/", "/api/overview.json", "/absent"])
def test_every_answer_carries_a_strict_policy(live_address, path):
    policy = get(live_address, path)[1]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy


@pytest.mark.parametrize(
    "path",
    [
        "/../tables.py",
        "/%2e%2e/tables.py",
        "/assets/",
        "/api/themes/31/residuals.json",
        "/api/themes/-1/residuals.json",
        "/api/themes/x/residuals.json",
        "/api/themes/0/read/1999-01.json",
        "/api/themes/0/read/soon.json",
        "/api/themes/0/excess/2023-08-10.json",
        "/api/themes/0/excess/0001-01-01.json",
        "/api/stories/soon.json",
        "/api/pages/424242/story/2023-11-15.json",
        "/api/pages/424242/clues/2023-11-15.json",
        "/api/themes/0/shift/2023-11-15.json",
        "/api/pages/424242.json",
        f"/api/pages/{10**30}.json",
    ],
)
def test_what_is_not_there_is_not_found(live_address, path):
    assert get(live_address, path)[0] == 404


def test_a_port_in_use_is_named(awkward, live_address):
    port = urlsplit(live_address).port
    with pytest.raises(WikiAttentionError, match=f"port {port} cannot be used"):
        awkward.serve(port, browser=False)


def test_without_data_both_say_what_to_run(source, tmp_path):
    source.themes({"Any": ["Thing"]})
    for show in (lambda project: project.serve(0, browser=False), lambda project: project.site(tmp_path / "site")):
        with pytest.raises(WikiAttentionError, match="wiki-attention run"):
            show(source.project())
    assert not (tmp_path / "site").exists()


def test_a_site_holds_the_servers_own_bytes(live_address, static_address):
    names = ["coverage", "version", "themes/0/residuals", "themes/0/read/2023-08", "themes/0/excess/2023-11-15"]
    names += [
        "stories/2023-01-01..2024-03-31",
        "stories/2024-01-01..2024-03-31",
        "themes/0/stories/2023-01-01..2023-12-31",
    ]
    with httpx.Client(trust_env=False) as client:
        assert "default-src 'none'" in client.get(static_address).text
        held = client.get(f"{static_address}api/overview.json").json()["copy"]["pages"]
        assert len(held) > 50
        for name in [*names, *(f"pages/{page_id}" for page_id in held[::10])]:
            copied, served = (client.get(f"{host}api/{name}.json") for host in (static_address, live_address))
            assert copied.raise_for_status().content == served.content


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_site_touches_only_its_own_files_even_after_a_kill(awkward, brief, tmp_path):
    mine = {"CNAME", "assets/logo.png", "api/themes/30/notes.txt"}
    site = tmp_path / "site"
    for name in mine:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text("mine")
    command = [sys.executable, "-m", "wiki_attention", "site", site, "--config"]
    with subprocess.Popen([*command, awkward.config.themes.with_name("config.yaml")]) as killed:
        while killed.poll() is None and not list(site.glob(".*/api")):
            time.sleep(0.01)
        killed.kill()
    assert files_in(site) > mine
    awkward.site(site)
    brief.site(site)
    assert files_in(site) == files_in(brief.site(tmp_path / "fresh")) | mine
    assert {(site / name).read_text() for name in mine} == {"mine"}


@pytest.mark.parametrize("name", ["index.html", "api/coverage.json"])
def test_a_site_overwrites_nobody_elses_files(brief, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match=name):
        brief.site(tmp_path)
    assert files_in(tmp_path) == {name}


def test_the_commands(brief, tmp_path):
    command = [sys.executable, "-m", "wiki_attention"]
    config = ["--config", brief.config.themes.with_name("config.yaml")]
    subprocess.run([*command, "site", tmp_path, *config], check=True)
    assert (tmp_path / "index.html").is_file()
    arguments = [*command, "serve", "--port", "0", "--no-browser", *config]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))[0]
            assert httpx.get(f"{address}api/overview.json", trust_env=False).json()["project"] == "en.wikipedia"
        finally:
            server.terminate()
