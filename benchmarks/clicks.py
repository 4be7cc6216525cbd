"""Milliseconds from a click to its painted answer in Chromium, beside an empty page's.

python benchmarks/clicks.py FOLDER [full|long|many]...     after whole_test.py
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from measuring import RIGWATCH, print_table
from playwright.sync_api import Page, sync_playwright

CLICKS = 25

# The clock runs inside the page, and stops at the first frame painted after a condition holds.
_TIMER = """
const painted = (holds, started) => new Promise((resolve) => {
  const stop = () => resolve(performance.now() - started);
  const check = () => (holds() ? setTimeout(stop) : requestAnimationFrame(check));
  requestAnimationFrame(check);
});
const says = (words) =>
  [...document.querySelectorAll("h2")].some((own) => own.textContent.startsWith(words));
"""
_CLICK_BUTTON = f"""(button, count) => {{ {_TIMER}
  const started = performance.now();
  button.click();
  return painted(() => says(`Clicked ${{count}} `), started);
}}"""
_CLICK_GLYPH = f"""async (canvas, [index, list]) => {{ {_TIMER}
  canvas.closest(".scroller").scrollTop = 0;
  await new Promise((resolve) => setTimeout(resolve, 100));
  const {{ size, across, gutter }} = canvas.dataset, box = canvas.getBoundingClientRect();
  const clientX = box.x + Number(gutter) + ((index % across) + 0.5) * size;
  const clientY = box.y + (Math.floor(index / across) + 0.5) * size;
  const plot = document.querySelector(".rw-chart");
  const listed = list.dataset.cycle, started = performance.now();
  canvas.dispatchEvent(new MouseEvent("click", {{ clientX, clientY }}));
  return Promise.all([
    painted(() => says(`Cycle ${{index + 1}} `) && list.dataset.cycle !== listed, started),
    painted(() => plot.dataset.drawn.includes(`cycle ${{index + 1}} `), started),
  ]);
}}"""


@contextmanager
def server(*command: object) -> Iterator[str]:
    """The command's last argument is the option that takes the port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*map(str, command), str(port)], stdout=subprocess.DEVNULL) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False).get(
                url, timeout=60
            )
            yield url
        finally:
            process.terminate()


def empty_page(page: Page) -> list[float]:
    script = Path(__file__).with_name("empty_page.py")
    options = [
        "--server.headless=true",
        "--server.address=127.0.0.1",
        "--runner.postScriptGC=false",
        "--browser.gatherUsageStats=false",
    ]
    with server(sys.executable, "-m", "streamlit", "run", script, *options, "--server.port") as url:
        page.goto(url)
        times = []
        for count in range(1, CLICKS + 1):
            page.wait_for_timeout(300)
            times.append(page.get_by_role("button", name="Click").evaluate(_CLICK_BUTTON, count))
        return times


def cycles_page(page: Page, home: Path) -> tuple[float, np.ndarray]:
    with server(*RIGWATCH, "serve", "--home", home, "--port") as url:
        # The first visit loads the scripts; the second is timed.
        for _ in range(2):
            started = time.perf_counter()
            page.goto(f"{url}/cycles")
            page.locator("canvas[data-across]").wait_for()
            opened_s = time.perf_counter() - started
            page.locator(".rw-chart[data-drawn]").wait_for()
        canvas, listed = (
            page.locator("canvas[data-across]"),
            page.locator("tbody[data-cycle]").element_handle(),
        )
        times = []
        for index in range(3, CLICKS + 3):
            page.wait_for_timeout(300)
            times.append(canvas.evaluate(_CLICK_GLYPH, [index, listed]))
        return opened_s, np.array(times)


def rows(page: Page, folder: Path, sizes: list[str]) -> Iterator[tuple[object, ...]]:
    def spread(times: np.ndarray | list[float]) -> str:
        return "{:.0f} / {:.0f}".format(*np.percentile(times, [50, 90]))

    yield "Empty page", "", spread(empty_page(page)), ""
    for size in sizes:
        opened_s, times = cycles_page(page, folder / f"{size}-home")
        yield size, opened_s, spread(times[:, 0]), spread(times[:, 1])


if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = shutil.which(os.environ.get("RIGWATCH_CHROMIUM", "chromium"))
        browser = playwright.chromium.launch(executable_path=path)
        print_table(
            "A click on a glyph, median / 90th percentile",
            ["Test", "Page load to grid, s", "Sentence and ranked list, ms", "Plots too, ms"],
            rows(
                browser.new_page(viewport={"width": 1440, "height": 1000}),
                Path(sys.argv[1]),
                sys.argv[2:] or ["long", "many", "full"],
            ),
        )
