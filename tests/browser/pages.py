"""What the scripts that use the viewer have in common."""

import math
import os
import re
import time

# Each line of the game's list of what is near, as a person reads it.
NEARBY = """lines => lines.map((it) => ({
    kind: it.className, name: it.children[1].textContent,
    metres: Number(it.children[2].textContent.replace(/\\D/g, '')), angle: parseFloat(it.children[0].style.rotate)}))"""


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium")
    )


def open_page(browser, link):
    """Also returns a list, which collects each error, dialog and request to anywhere else."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    url = link.partition("#")[0]
    trouble = []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("console", lambda it: it.type == "error" and trouble.append(it.text))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on("request", lambda it: it.url.startswith(url) or trouble.append(it.url))
    page.goto(link)
    return page, trouble


def take_picture(page, name):
    """Pictures are kept only if PICTURES names a folder."""
    if folder := os.environ.get("PICTURES"):
        page.screenshot(path=f"{folder}/{name}.png")


def nearest(page, pattern):
    lines = page.locator("#nearby button").evaluate_all(NEARBY)
    wanted = [it for it in lines if re.search(pattern, f"{it['kind']} {it['name']}")]
    return min(wanted, key=lambda it: it["metres"], default=None)


def chase(page, pattern, is_done, keep_off=0, fire_within=0, seconds=120):
    """Flies at the nearest thing of a kind, with the mouse and the keyboard, until `is_done()`."""
    began = time.monotonic()
    held = set()
    last = None
    while not is_done():
        assert time.monotonic() - began < seconds, page.inner_text("#game")
        keys = set()
        if goal := nearest(page, pattern):
            metres, angle = goal["metres"], goal["angle"]
            page.mouse.move(640 + 150 * math.cos(angle), 360 + 150 * math.sin(angle))
            now = time.monotonic()
            closing = (last[0] - metres) / (now - last[1]) if last else 0
            last = (metres, now)
            wanted = min(90, (metres - keep_off) / 2.5)
            keys |= (
                {"w"} if closing < wanted else {"s"} if closing > wanted + 15 else set()
            )
            keys |= {"Space"} if metres < fire_within else set()
        for key in keys ^ held:
            (page.keyboard.down if key in keys else page.keyboard.up)(key)
        held = keys
        page.wait_for_timeout(150)
    for key in held:
        page.keyboard.up(key)
