"""Opens a report in Chromium, offline, uses it as a reader would, and prints what it saw as JSON.

python3 tests/browser/look.py REPORT [PICTURE]
"""

import hashlib
import json
import os
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def maps_by_slider(page):
    """The map's pixels at the start, at the end, and at the end again."""
    slider, maps = page.get_by_role("slider"), []
    for key in ["Home", "End", "End"] if slider.count() else []:
        slider.press("ArrowLeft")
        slider.press(key)
        drawn = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
        maps.append(hashlib.sha256(drawn.encode()).hexdigest())
    return maps


def exports(page):
    files = {}
    for button in page.get_by_role("button", name="as CSV").all():
        with page.expect_download() as download:
            button.click()
        saved = download.value
        files[saved.suggested_filename] = saved.path().read_text(encoding="utf-8")
        # Chromium drops downloads that come faster than ten a second.
        page.wait_for_timeout(120)
    return files


def look(page, url, picture):
    trouble = []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("console", lambda it: it.type == "error" and trouble.append(it.text))
    page.on("dialog", lambda it: (trouble.append("a dialog"), it.dismiss()))
    page.on("request", lambda it: it.url != url and trouble.append(it.url))
    page.goto(url)
    if picture:
        page.screenshot(path=picture)
    seen = {
        "maps": maps_by_slider(page),
        "exports": exports(page),
        "text": page.locator("body").inner_text(),
        "images": page.locator("img").count(),
        "dots": page.locator("circle").count(),
    }
    for control in page.locator(".layers button").all():
        control.click()
    for drawing in page.locator("canvas, svg").all()[:9]:
        drawing.hover()
    page.mouse.move(0, 0)
    page.set_viewport_size({"width": 400, "height": 800})
    overflows = page.locator("html").evaluate("it => it.scrollWidth > it.clientWidth")
    return seen | {"trouble": trouble, "overflows": overflows}


with sync_playwright() as playwright:
    program = os.environ.get("CHROMIUM", "/usr/bin/chromium")
    browser = playwright.chromium.launch(executable_path=program)
    page = browser.new_page(viewport={"width": 1440, "height": 1120}, offline=True)
    page.set_default_timeout(120_000)
    report, *picture = sys.argv[1:]
    print(json.dumps(look(page, Path(report).resolve().as_uri(), "".join(picture))))
