"""Real Chromium, and a dashboard as a reader handles it."""

import csv
import functools
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from wiki_attention.dashboard.payloads import Payloads
from wiki_attention.dashboard.server import serving

PATIENCE_MS = 60_000  # For a busy machine; nothing here is timed.
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    """The one on PATH, else Playwright's own."""
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed)


def live(project, port=0):
    return serving(Payloads(project.workspace()), port)


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def static(project, root):
    """A static copy, served by a plain file server from below its root."""
    project.site(root / "some" / "path")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_QuietFiles, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/some/path/"
        finally:
            server.shutdown()


class Reader:
    """`complaints` gathers console errors, exceptions, alerts and requests to any other address."""

    def __init__(self, page, address):
        self.page, self.address, self.complaints = page, address, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("dialog", lambda dialog: (self.complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", self._note_stranger)

    def _note_stranger(self, request):
        if not request.url.startswith((self.address, "blob:", "data:")):
            self.complaints.append(request.url)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, **state):
        self.page.goto(f"{self.address}#{urlencode(state, doseq=True)}")
        return self.settle()

    def settle(self):
        self["#pages .panel"].wait_for(state="attached")
        expect(self["[aria-busy=true]"]).to_have_count(0)
        return self

    def press(self, panel, name):
        self[panel].get_by_role("button", name=name, exact=True).click()
        self.settle()

    def state(self, name):
        values = parse_qs(urlsplit(self.page.evaluate("location.href")).fragment).get(name, [])
        return ",".join(values)

    def type_date(self, name, day):
        self.type_keys(name, f"{day[5:7]}{day[8:]}{day[:4]}", "Enter")

    def type_keys(self, name, digits, last):
        """Type into a date field from its first part, which is the month."""
        self.page.get_by_label(name, exact=True).click(position={"x": 14, "y": 14})
        self.page.keyboard.type(digits)
        self.page.keyboard.press(last)
        self.settle()

    def point(self, selector, across, down=0.5):
        """The place on the screen that is so far across and down an element."""
        self[selector].scroll_into_view_if_needed()
        box = self[selector].bounding_box()
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def slip(self, place, pixels):
        """Click as a hand does, which moves a little while the button is down."""
        self.drag(place, (place[0] + pixels, place[1]))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()

    def matches(self, text):
        self["#masthead input"].fill(text)
        return self.settle()["#masthead [role=option]"].all_inner_texts()

    def search(self, box, text):
        self[box].get_by_role("combobox").fill(text)
        self[box].get_by_role("option").first.click()
        self.settle()

    def download(self, panel, form):
        with self.page.expect_download() as download:
            self[panel].get_by_role("button", name=f"Download {form}").click()
        return download.value.path()

    def table(self, panel):
        return read_csv(self.download(panel, "CSV"))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
