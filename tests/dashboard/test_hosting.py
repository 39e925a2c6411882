"""The server's guards, the static copy's files, and the two commands."""

import http.client
import re
import subprocess
import sys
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
        "/api/themes/31/series.json",
        "/api/themes/-1/series.json",
        "/api/themes/x/series.json",
        "/api/themes/0/read/1999-01.json",
        "/api/themes/0/read/soon.json",
        "/api/themes/0/excess/2023-08-10.json",
        "/api/themes/0/excess/0001-01-01.json",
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


def test_a_site_holds_the_servers_own_bytes_and_replaces_only_itself(awkward, live_address, tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    awkward.site(tmp_path)
    (tmp_path / "api" / "stale.json").touch()
    awkward.site(tmp_path)
    assert (tmp_path / "CNAME").read_text() == "mine" and not (tmp_path / "api" / "stale.json").exists()
    assert "default-src 'none'" in (tmp_path / "index.html").read_text(encoding="utf-8")
    files = [*tmp_path.glob("api/themes/0/**/*.json"), *tmp_path.glob("api/pages/*"), tmp_path / "api/coverage.json"]
    assert len(files) > 50
    for file in files:
        assert file.read_bytes() == get(live_address, f"/{file.relative_to(tmp_path).as_posix()}")[2]


def test_a_site_overwrites_nobody_elses_files(awkward, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match=r"index\.html"):
        awkward.site(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_the_commands(awkward, tmp_path):
    command = [sys.executable, "-m", "wiki_attention"]
    config = ["--config", awkward.config.themes.with_name("config.yaml")]
    subprocess.run([*command, "site", tmp_path, *config], check=True)
    assert (tmp_path / "index.html").is_file()
    arguments = [*command, "serve", "--port", "0", "--no-browser", *config]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)))[0]
            assert httpx.get(f"{address}api/overview.json", trust_env=False).json()["project"] == "en.wikipedia"
        finally:
            server.terminate()
