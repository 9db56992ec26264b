"""How soon a click at the table is answered. With the extra `dev` and Chromium: python -m benchmarks.clicks"""

import tempfile
from pathlib import Path
from random import Random

import numpy as np
from playwright.sync_api import sync_playwright

from tests.experiments.web.browsing import CHROMIUM, Visitor
from tests.experiments.web.serving import Server

CLICKS = 60
# From the click to the end of the frame that shows the next position. The baseline is a fetch and a frame.
WATCH = """() => {
    const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const since = async start => (await painted(), performance.now() - start);
    let clicked = 0;
    window.waits = [];
    window.baseline = (start = performance.now()) => fetch("replay/log.css").then(() => since(start));
    addEventListener("click", event => clicked = event.timeStamp, true);
    new MutationObserver(() => { if (clicked) waits.push(since(clicked)); clicked = 0; })
        .observe(document.querySelector("main"), { attributeFilter: ["data-at"] });
}"""


def measure(visitor: Visitor, game: str) -> tuple[list[float], list[float]]:
    """In a side game from the middle of a game of bots, so that the log is long."""
    visitor.start(game)
    page, random, baseline = visitor.page, Random(0), []
    seat = page.locator(".seats select").first
    seat.select_option("heuristic")
    page.wait_for_selector("main[data-waits-for=nobody] .work button")  # the review would share the cores
    visitor.button("Cancel").click()
    length = visitor.at
    visitor.does(page.locator(".log li").nth(length // 2).click)
    while not page.locator(".moves button").nth(1).is_visible():
        visitor.does(lambda: page.keyboard.press("ArrowRight"))
    played = page.locator(".log li").nth(visitor.at + 1).inner_text().splitlines()[0].partition(": ")[2]
    page.locator(".moves button").filter(has_not_text=played.replace("_", " ")).first.click()
    page.get_by_role("link", name="Back to the game").wait_for()
    page.wait_for_timeout(3000)  # for the cancelled review to end
    for seat in range(page.locator(".seats select").count()):
        visitor.is_playing()
        page.locator(".seats select").nth(seat).select_option("a person")
        page.wait_for_timeout(300)
    page.evaluate(WATCH)
    while len(baseline) < CLICKS and visitor.is_playing():
        baseline.append(page.evaluate("baseline()"))
        visitor.does(lambda: visitor.click_piece(random))
    return page.evaluate("Promise.all(waits)"), baseline


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server, browser = Server(Path(folder)), playwright.chromium.launch(executable_path=CHROMIUM)
        try:
            print("game      clicks  median ms  95th percentile  slowest  baseline's median")
            for game in "ra", "rajas", "maharaja":
                waits, baseline = measure(visitor := Visitor(browser, server.address), game)
                visitor.context.close()
                median, high, slowest = np.percentile(waits, [50, 95, 100])
                print(
                    f"{game:<9} {len(waits):6} {median:10.0f} {high:16.0f} {slowest:8.0f} {np.median(baseline):18.0f}"
                )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
