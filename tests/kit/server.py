"""A web server on loopback that serves a folder, counts what it sends, and misbehaves on demand."""

import re
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

ERROR_PAGE = b"<html><body>Our servers are under maintenance.</body></html>"
FOREVER = 10**9


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    time: float = field(default_factory=time.monotonic)
    start: int = 0  # The first byte of the file that was answered.
    sent: int = 0


@dataclass
class Fault:
    """`action` is called with the handler and the right answer, which it may change. It returns True if it answered."""

    action: object
    path: str
    times: int
    method: str | None
    at_least: int
    hits: int = 0


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes


class DumpServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, root, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.ranges = self.head = self.listings = True
        self.delay = 0  # Seconds before each 64 kB.
        self.requests, self.faults, self.sockets = [], [], set()
        self.active = self.most_active = self.most_sockets = 0
        self.lock, self.stopped = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()
        for each in list(self.sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def fail(self, action, path="", times=1, method="GET", at_least=0):
        """For the next requests whose path holds `path` and whose answer has `at_least` so many bytes."""
        self.faults.append(Fault(action, path, times, method, at_least))
        return self.faults[-1]

    def asked(self, path="", method="GET"):
        return [each for each in self.requests if path in each.path and method in (None, each.method)]

    def sent(self, path=""):
        return sum(each.sent for each in self.asked(path))

    def handle_error(self, request, client_address):
        """Clients hang up all the time here."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        server = self.server
        with server.lock:
            server.sockets.add(self.connection)
            server.most_sockets = max(server.most_sockets, len(server.sockets))
        try:
            super().handle()
        finally:
            server.sockets.discard(self.connection)

    def log_message(self, *_):
        pass

    def do_GET(self):
        server, self.is_counted = self.server, True
        self.record = Request(self.command, unquote(urlsplit(self.path).path), dict(self.headers))
        answer = self.right_answer()
        with server.lock:
            server.requests.append(self.record)
            server.active += 1
            server.most_active = max(server.most_active, server.active)
            fault = next((each for each in server.faults if self.suits(each, answer)), None)
            if fault:
                fault.hits += 1
        try:
            if not (fault and fault.action(self, answer)):
                self.send(answer)
        finally:
            self.uncount()

    do_HEAD = do_GET

    def uncount(self):
        with self.server.lock:
            self.server.active -= self.is_counted
            self.is_counted = False

    def suits(self, fault, answer):
        return (
            fault.hits < fault.times
            and fault.path in self.record.path
            and fault.method in (None, self.command)
            and len(answer.body) >= fault.at_least
        )

    def right_answer(self):
        server, page = self.server, {"Content-Type": "text/html"}
        path = server.root / self.record.path.lstrip("/")
        if self.command == "HEAD" and not server.head:
            return Answer(405, page, ERROR_PAGE)
        if path.is_dir():
            return Answer(200, page, _index(path)) if server.listings else Answer(403, page, ERROR_PAGE)
        if not path.is_file():
            return Answer(404, page, ERROR_PAGE)
        content, modified = path.read_bytes(), path.stat().st_mtime
        headers = {"Last-Modified": formatdate(modified, usegmt=True), "ETag": f'"{int(modified):x}-{len(content):x}"'}
        asked = server.ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not asked:
            return Answer(200, headers, content)
        start, last = int(asked[1]), min(int(asked[2]), len(content) - 1)
        if start > last:
            return Answer(416, page, ERROR_PAGE)
        self.record.start = start
        return Answer(
            206, headers | {"Content-Range": f"bytes {start}-{last}/{len(content)}"}, content[start : last + 1]
        )

    def send(self, answer, only=None):
        """`only` so many bytes follow the headers."""
        body = answer.body[:only] if self.command == "GET" else b""
        if not body:
            self.uncount()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(answer.body)} | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for at in range(0, len(body), 2**16):
            time.sleep(self.server.delay)
            chunk = body[at : at + 2**16]
            self.record.sent += len(chunk)
            if at + 2**16 >= len(body):
                self.uncount()  # The client may ask again before this thread runs again.
            self.wfile.write(chunk)


def _index(folder):
    rows = [
        f'<a href="{quote(name)}">{name}</a>   01-Feb-2024 05:00   {"-" if each.is_dir() else each.stat().st_size}\r\n'
        for each in sorted(folder.iterdir())
        for name in [each.name + "/" * each.is_dir()]
    ]
    return f'<html><body><pre><a href="../">../</a>\r\n{"".join(rows)}</pre></body></html>'.encode()


def cut(handler, answer):
    handler.send(answer, len(answer.body) // 2)
    handler.close_connection = True
    return True


def reset(handler, answer):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    cut(handler, answer)
    handler.rfile.close()
    handler.connection.close()
    return True


def hang_up(handler, answer):
    handler.close_connection = True
    return True


def stall(handler, answer):
    cut(handler, answer)
    handler.server.stopped.wait()
    return True


def silence(handler, answer):
    handler.server.stopped.wait()
    return hang_up(handler, answer)


def short_body(handler, answer):
    """Half the bytes, under a Content-Length that agrees with them."""
    answer.body = answer.body[: len(answer.body) // 2]


def flipped_bit(handler, answer):
    body = bytearray(answer.body)
    body[len(body) // 2] ^= 4
    answer.body = bytes(body)


def wrong_range(handler, answer):
    answer.headers["Content-Range"] = re.sub(r"\d+", "7", answer.headers["Content-Range"], count=1)


def status(code, **headers):
    def action(handler, answer):
        answer.status, answer.body = code, ERROR_PAGE
        answer.headers = {"Content-Type": "text/html"} | {
            name.replace("_", "-"): each for name, each in headers.items()
        }

    return action
