"""python -m bench.dashboard --config FILE --data DIR

Times the dashboard in Chromium on a project that has been run: its first draw, and each kind of interaction
from the input event to the frame that shows the answer. Every round has an empty browser cache and asks about
other themes, days and pages. The first round begins when the server has finished working ahead.

The charts in sight are drawn first. Those below the window or behind a dialog, and an article's clues, follow.
The CPU times of the server and of the page's own thread say where a step's time goes, also on a busy machine.
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import numpy as np
from playwright.sync_api import Browser, CDPSession

from bench.timing import hardware
from tests.dashboard.browser import Reader, chromium, live, static
from tests.dashboard.typos import missed_typos
from wiki_attention import Project
from wiki_attention.base.arrays import Array
from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.search import TitleSearch

# `window.answered` resolves to the times until the charts in sight have been painted, and until all else has.
_STOPWATCH = """
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const changed = () => new Promise((done) => {
  const observer = new MutationObserver(() => done(observer.disconnect()));
  observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
});
const inWindow = new Set();
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inWindow[isIntersecting ? "add" : "delete"](target);
});
const isInSight = (part) => document.querySelector("dialog[open]")
  ? part.matches("dialog[open] :not(.clues)")
  : !part.matches(".panel") || inWindow.has(part.querySelector(".plot, .events"));
async function until(start, counts) {
  await new Promise((done) => setTimeout(done));
  const busy = () => [...document.querySelectorAll("[aria-busy=true]")].some(counts);
  while (!document.querySelector("#pages .panel") || busy()) await changed();
  await frame();
  for (const part of document.querySelectorAll(".plot, .events")) sight.observe(part);
  return performance.now() - start;
}
const since = (start) => Promise.all([until(start, start ? isInSight : Boolean), until(start, Boolean)]);
window.answered = since(0);
for (const type of ["mouseup", "keydown", "input", "pointermove"]) {
  addEventListener(type, (event) => { window.answered = since(event.timeStamp); }, true);
}
"""
_PAUSE_MS = 100  # Lets the page finish scrolling to the next control.
_BYTES = "performance.getEntries().reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)"


def interactions(reader: Reader, number: int) -> Iterator[tuple[str, Callable[[], object]]]:
    mouse, across = reader.page.mouse, 0.1 + number * 0.23 % 0.8

    def click(selector: str, *place: float) -> Callable[[], object]:
        """Find the place beforehand, because that takes the page's time too."""
        return partial(mouse.click, *reader.point(selector, *place or [0.5]))

    def press(panel: str, name: str) -> Callable[[], object]:
        return click(f'{panel} button:text-is("{name}")')

    def key(selector: str, name: str) -> Callable[[], object]:
        reader[selector].first.focus()
        return partial(reader.page.keyboard.press, name)

    def search(text: str) -> Callable[[], object]:
        reader["#pages input"].select_text()
        return partial(reader.page.keyboard.insert_text, text)

    yield "hover over the overview", partial(mouse.move, *reader.point("#overview .pointer", across))
    yield "pick a theme and week", click("#overview .pointer", across, across)
    yield "shares to views", press("#overview", "Views")
    yield "pick a day", click("#daily .pointer", 1 - across)
    yield "next day", press("#day", "›")
    yield "residual mode", press("#daily", "Residual")
    yield "align weekdays", press("#years", "Weekday")
    yield "rank an ordinary day against normal", click("#day button:has-text('normal')")
    yield "back to most read", press("#day", "Most read")
    yield "pick a year", key(".dates select", "End")
    yield "back to all dates", key(".dates select", "Home")
    yield "move the brush", key(".range .handle--w", "ArrowRight")
    if events := reader[".event"].count():
        yield "open a story", click(f".event >> nth={number % events}")
        yield "close it", press("#story", "Close")
    yield "zoom", press("#daily", "Month")
    yield "pin a seed", click(".seed [role=button] >> nth=0", 0.05)
    title = reader[".seed-card a"].first.inner_text()
    # By key, because a pointer would have started to fetch it on its way.
    yield "open a page, with its clues", key(".seed-card a", "Enter")
    yield "search", search(title[:4])
    yield "search with a typo", search(title[:2] + title[3:])


def until_idle() -> None:
    """Wait until the server, which runs in this process, has done what it does ahead."""
    while True:
        before = time.process_time()
        time.sleep(0.25)
        if time.process_time() - before < 0.02:
            return


class Step(NamedTuple):
    """The milliseconds that a step took."""

    in_sight: float
    whole: float
    server: float
    page: float


def timed(reader: Reader, devtools: CDPSession, act: Callable[[], object]) -> Step:
    def cpu_seconds() -> Array:
        page = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
        # This thread drives the browser, and all others are the server's.
        return np.array([time.process_time() - time.thread_time(), page["TaskDuration"]])

    reader.page.wait_for_timeout(_PAUSE_MS)
    before = cpu_seconds()
    act()
    in_sight, whole = reader.page.evaluate("window.answered")
    return Step(in_sight, whole, *1000 * (cpu_seconds() - before))


def measure(browser: Browser, address: str, rounds: int) -> tuple[dict[str, list[Step]], int]:
    """Time each step in each round, and count the bytes of the first draw."""
    steps, size = defaultdict(list), 0
    for number in range(rounds):
        reader = Reader(browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce"), address)
        reader.page.add_init_script(_STOPWATCH)
        devtools = reader.page.context.new_cdp_session(reader.page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps["first draw"].append(timed(reader, devtools, partial(reader.page.goto, address)))
        size = reader.page.evaluate(_BYTES)
        for name, act in interactions(reader, number):
            steps[name].append(timed(reader, devtools, act))
        reader.page.close()
        if reader.complaints:
            raise SystemExit("\n".join(reader.complaints))
    return steps, size


def report(browser: Browser, name: str, host: AbstractContextManager[str], rounds: int) -> None:
    started = time.perf_counter()
    with host as address:
        ready = time.perf_counter() - started
        until_idle()
        print(f"\n{name}: ready after {ready:.1f} s, and idle after {time.perf_counter() - started:.1f} s.")
        steps, size = measure(browser, address, rounds)
    print(f"The first draw takes {size / 1000:,.0f} kB, uncompressed.\n")
    print("| Step (ms) | In sight | All | Server's CPU | Page's CPU | In sight, at worst |\n|---" + "|--:" * 5 + "|")
    for step, times in steps.items():
        figures = *np.median(times, axis=0), max(times).in_sight
        print(f"| {step} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")


def time_first_search(project: Project) -> None:
    """Search as soon as a new server answers, as a reader may after `run`."""
    with live(project) as address:
        started = time.perf_counter()
        urlopen(f"{address}{addresses.SEARCH}?q=river&words=river").read()
        print(f"The first search takes {time.perf_counter() - started:.2f} s.")


def score_search(project: Project, count: int, seed: int) -> None:
    """Print how often the article comes first for a title with one typo, among much-read titles and among all."""
    chance, workspace = random.Random(seed), project.workspace()
    titles = workspace.snapshot.articles["title"]
    pools = {
        "most read": TitleSearch(workspace).most_read[:count].tolist(),
        "any": chance.sample(range(len(titles)), count),
    }
    with chromium() as browser, live(project) as address:
        reader = Reader(browser.new_page(), address).open()
        for name, articles in pools.items():
            missed = missed_typos(reader, titles.take(articles).to_pylist(), chance)
            print(f"{name}: first for {count - len(missed):,} of {count:,} typos; missed, for example: {missed[:5]}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.dashboard", description=__doc__.split("\n\n")[1])
    parser.add_argument("--config", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--themes", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--live-only", action="store_true", help="skip the static copy, which is slow to write at full size"
    )
    parser.add_argument("--typos", type=int, help="score search on so many titles, and time nothing")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    project = Project(args.config, args.data, themes=args.themes)
    if args.typos:
        score_search(project, args.typos, args.seed)
        return
    workspace = project.workspace()
    print(f"{len(workspace.views.days):,} days, {len(workspace.snapshot.articles):,} articles, ", end="")
    print(f"{len(workspace.weights.seeds)} seeds\n{hardware()}\n")
    time_first_search(project)
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        report(browser, "The server", live(project), args.rounds)
        if not args.live_only:
            report(browser, "The static copy", static(project, Path(folder)), args.rounds)
            print(f"\nThe copy takes {sum(file.stat().st_size for file in Path(folder).rglob('*.*')) / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
