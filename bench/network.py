"""Ingest from nginx on loopback, set up like Wikimedia's server, against the same ingest from the folder.

    python -m bench.network CORPUS [--start 2024-01 --end 2024-03] [--rate 5120] [--whole-run]

CORPUS is a folder made by bench.corpus. nginx allows 3 connections, limits the rate of each, and answers 403
to a generic User-Agent.
"""

import argparse
import filecmp
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from bench.baselines.inputs import cut_wiki_blocks
from bench.timing import Timing, hardware, measure

CONNECTIONS = 3

_NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  log_format plain '$status $body_bytes_sent $request_time $uri';
  default_type application/octet-stream;
  limit_conn_zone $binary_remote_addr zone=clients:1m;
  server {{
    listen 127.0.0.1:{port}; root "{root}"; autoindex on; access_log access.log plain;
    limit_conn clients {connections}; limit_conn_status 429; limit_rate {rate}k;
    if ($http_user_agent ~* "^$|^(python|curl|wget)") {{ return 403; }}
  }}
}}
"""
# The search reads no more than this at a time.
_PROBE_BYTES = 2**18


@dataclass(frozen=True)
class Request:
    status: int
    size: int
    seconds: float
    path: str


@contextmanager
def nginx(root: Path, folder: Path, rate: int) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = folder / "nginx.conf"
    config.write_text(_NGINX_CONFIG.format(port=port, root=root.resolve(), connections=CONNECTIONS, rate=rate))
    with subprocess.Popen(["nginx", "-p", folder, "-c", config, "-e", "error.log"]) as server:
        try:
            _await_refusal(server, f"http://127.0.0.1:{port}")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _await_refusal(server: subprocess.Popen[bytes], url: str) -> None:
    """The first line of the log is this request, which shows that a generic agent is refused."""
    while server.poll() is None:
        with suppress(httpx.ConnectError):
            assert httpx.get(url, trust_env=False).status_code == 403
            return
        time.sleep(0.05)
    raise SystemExit("nginx did not start")


def logged(folder: Path) -> list[Request]:
    rows = map(str.split, (folder / "access.log").read_text().splitlines()[1:])
    return [Request(int(status), int(size), float(seconds), path) for status, size, seconds, path in rows]


def same_files(one: Path, other: Path) -> bool:
    ours, theirs = (sorted(path.relative_to(top) for path in top.rglob("*") if path.is_file()) for top in (one, other))
    return ours == theirs and all(filecmp.cmp(one / name, other / name, shallow=False) for name in ours)


def wiki_bytes(root: Path, requests: list[Request], scratch: Path) -> int:
    """The size of the blocks that hold the wiki's rows, in the view files that were asked for."""
    total = 0
    for path in {request.path for request in requests if request.size and request.path.endswith(".bz2")}:
        cut_wiki_blocks(root / path.lstrip("/"), scratch)
        total += scratch.stat().st_size
    return total


def report(folder: Timing, server: Timing, requests: list[Request], own: int, rate: int) -> None:
    views = [request.size for request in requests if request.path.endswith(".bz2") and request.size]
    probes = [size for size in views if size <= _PROBE_BYTES]
    nominal = sum(request.size for request in requests) / (CONNECTIONS * rate * 1024)
    # nginx gives each request a head start of up to a second, so it allows more than the nominal rate.
    busy = sum(request.seconds for request in requests) / CONNECTIONS
    rows = {
        "Requests": f"{len(requests):,}",
        "The wiki's own blocks": f"{own / 1e6:.1f} MB",
        "Views fetched, with probes": f"{sum(views) / 1e6:.1f} MB ({sum(views) / own:.3f}x)",
        "Of that, probes": f"{sum(probes) / 1e6:.1f} MB in {len(probes)} requests",
        "Wall time from the folder": f"{folder.wall:.1f} s ({folder.cpu:.1f} s of CPU)",
        "Wall time from nginx": f"{server.wall:.1f} s ({server.cpu:.1f} s of CPU)",
        "The bytes at the nominal rate": f"{nominal:.1f} s ({server.wall / nominal:.2f}x)",
        "The same requests with no connection ever idle": f"{busy:.1f} s ({server.wall / busy:.2f}x)",
    }
    print(f"\n{CONNECTIONS} connections of {rate} KiB/s; equal bytes on disk; no request refused\n{hardware()}\n")
    print("| Figure | Value |\n|---|---:|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--start")
    parser.add_argument("--end")
    parser.add_argument("--rate", type=int, default=5120, help="KiB/s for each connection (default: Wikimedia's)")
    parser.add_argument("--whole-run", action="store_true", help="do `run`, whose other stages download nothing")
    options = parser.parse_args()
    if not shutil.which("nginx"):
        parser.error("nginx must be installed")
    root = options.corpus / "source"
    command = [sys.executable, "-m", "wiki_attention", "run" if options.whole_run else "ingest"]
    command += ["--config", options.corpus / "config.yaml"]
    command += [f"--{name}={value}" for name in ("start", "end") if (value := getattr(options, name))]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = measure("from the folder", [*command, "--source", root, "--data", scratch / "folder"])
        with nginx(root, scratch, options.rate) as url:
            server = measure("from nginx", [*command, "--source", url, "--data", scratch / "server"])
        requests = logged(scratch)
        if refused := [request for request in requests if request.status not in (200, 206, 404)]:
            raise SystemExit(f"nginx refused {refused}")
        if not same_files(scratch / "folder", scratch / "server"):
            raise SystemExit("the two data folders differ")
        report(folder, server, requests, wiki_bytes(root, requests, scratch / "blocks.bz2"), options.rate)


if __name__ == "__main__":
    main()
