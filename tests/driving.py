"""Driving the site in Chromium."""

import contextlib
import os
import shutil

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@contextlib.contextmanager
def chromium():
    names = (
        os.environ.get("RIGWATCH_CHROMIUM", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, names)), None)
        )


def click_glyph(page, index, **options):
    canvas = page.locator("canvas[data-across]")
    size, across, gutter = (
        float(canvas.get_attribute(f"data-{name}")) for name in ("size", "across", "gutter")
    )
    row, column = divmod(index, across)
    canvas.click(position={"x": gutter + (column + 0.5) * size, "y": (row + 0.5) * size}, **options)


def heading(page, text):
    return page.get_by_role("heading", name=text)


def drawn(page, description):
    return page.locator(f".rw-chart[data-drawn*='{description}']")
