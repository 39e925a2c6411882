"""python -m bench.dashboard --config FILE --data DIR

Times the dashboard in Chromium on a project that has been run: its first draw, and each kind of interaction
from the input event to the frame that shows the answer. Every round has an empty browser cache and asks about
other themes, days and pages. The first round begins when the server has finished working ahead.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser

from bench.timing import hardware
from tests.dashboard.browser import Reader, chromium, live, static
from tests.dashboard.typos import missed_typos
from wiki_attention import Project
from wiki_attention.dashboard.search import TitleSearch

# `window.answered` resolves, once nothing is loading and a frame has been painted, to the time that took.
_STOPWATCH = """
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const busy = () => !document.querySelector("#pages .panel") || document.querySelector("[aria-busy=true]");
async function since(start) {
  await new Promise((done) => setTimeout(done));
  while (busy()) await new Promise((done) => setTimeout(done, 2));
  await frame();
  return performance.now() - start;
}
window.answered = since(0);
for (const type of ["mouseup", "keydown", "input", "pointermove"]) {
  addEventListener(type, (event) => { window.answered = since(event.timeStamp); }, true);
}
"""
_BYTES = "performance.getEntries().reduce((sum, entry) => sum + (entry.decodedBodySize ?? 0), 0)"


def interactions(reader: Reader, number: int) -> Iterator[tuple[str, Callable[[], object]]]:
    mouse, across = reader.page.mouse, 0.1 + number * 0.23 % 0.8

    def press(panel: str, name: str) -> Callable[[], object]:
        return reader[panel].get_by_role("button", name=name, exact=True).click

    yield "hover over the overview", lambda: mouse.move(*reader.point("#overview .pointer", across))
    yield "pick a theme and week", lambda: mouse.click(*reader.point("#overview .pointer", across, across))
    yield "shares to views", press("#overview", "Views")
    yield "pick a day", lambda: mouse.click(*reader.point("#daily .pointer", 1 - across))
    yield "next day", press("#day", "Next day")
    yield "residual mode", press("#daily", "Residual")
    yield "align weekdays", press("#years", "Weekday")
    if (against_normal := reader["#day"].get_by_role("button", name="normal")).is_enabled():
        yield "rank an ordinary day against normal", against_normal.click
        yield "back to most read", press("#day", "Most read")
    yield "pick a year", lambda: reader[".dates select"].press("End")
    yield "back to all dates", lambda: reader[".dates select"].press("Home")
    yield "move the brush", lambda: reader[".range .handle--w"].press("ArrowRight")
    if events := reader[".event"].count():
        yield "open a story", reader[".event"].nth(number % events).click
        yield "close it", press("#story", "Close")
    yield "zoom", press("#daily", "Month")
    yield "pin a seed", reader[".seed [role=button]"].first.click
    title = reader[".seed-card a"].first.inner_text()
    # By key, because a pointer would have started to fetch it on its way.
    yield "open a page, with its clues", lambda: reader[".seed-card a"].first.press("Enter")
    yield "search", lambda: reader["#pages input"].fill(title[:4])
    yield "search with a typo", lambda: reader["#pages input"].fill(title[:2] + title[3:])


def until_idle() -> None:
    """Wait until the server, which runs in this process, has done what it does ahead."""
    while True:
        before = time.process_time()
        time.sleep(0.25)
        if time.process_time() - before < 0.02:
            return


def measure(browser: Browser, address: str, rounds: int) -> dict[str, list[float]]:
    results = defaultdict(list)
    for number in range(rounds):
        reader = Reader(browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce"), address)
        reader.page.add_init_script(_STOPWATCH)
        reader.page.goto(address)
        results["first draw (ms)"].append(reader.page.evaluate("window.answered"))
        results["first draw, uncompressed (kB)"].append(reader.page.evaluate(_BYTES) / 1000)
        for name, act in interactions(reader, number):
            act()
            results[f"{name} (ms)"].append(reader.page.evaluate("window.answered"))
        reader.page.close()
        if reader.complaints:
            raise SystemExit("\n".join(reader.complaints))
    return results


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
    project, columns = Project(args.config, args.data, themes=args.themes), []
    if args.typos:
        score_search(project, args.typos, args.seed)
        return
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        hosts = {"Live": lambda: live(project), "Static": lambda: static(project, Path(folder))}
        if args.live_only:
            del hosts["Static"]
        for host in hosts.values():
            with ExitStack() as stack:
                started = time.perf_counter()
                address = stack.enter_context(host())
                ready = {"start the server, or write the copy (ms)": [(time.perf_counter() - started) * 1000]}
                until_idle()
                ready["until it has worked ahead (ms)"] = [(time.perf_counter() - started) * 1000]
                columns.append(ready | measure(browser, address, args.rounds))
        megabytes = sum(file.stat().st_size for file in Path(folder).rglob("*.*")) / 1e6
    workspace = project.workspace()
    print(f"{len(workspace.views.days):,} days, {len(workspace.snapshot.articles):,} articles, ", end="")
    print(f"{len(workspace.weights.seeds)} seeds; the static copy takes {megabytes:.0f} MB\n{hardware()}\n")
    print("| |", *(f"{host}, median | {host}, worst |" for host in hosts))
    print("|---|" + "---:|---:|" * len(hosts))
    for name in columns[0]:
        cells = (
            f"{figure(column[name]):,.0f}" if name in column else ""
            for column in columns
            for figure in (statistics.median, max)
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
