"""Opens the viewer in Chromium, flies a new ship through a gate from the keyboard, and prints what it saw as JSON.

python3 tests/browser/fly.py LINK [PICTURE]
"""

import json
import os
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import expect, sync_playwright

COLOURS = """canvas => new Set(new Uint32Array(
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""

TRESPASS = """async ([url, token]) => ({
    fetch: await fetch(`${url}v1/status`, {headers: {authorization: `Bearer ${token}`}}).then(() => 'read', () => 'blocked'),
    socket: await new Promise((resolve) => Object.assign(new WebSocket(`${url.replace('http', 'ws')}v1/socket`),
        {onopen: () => resolve('open'), onerror: () => resolve('blocked')})),
})"""


class Stranger(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


def fly_to_nearest_gate(page):
    """By the bearing that the page shows, as a person would."""
    start, began, held = page.inner_text("#zone-name"), time.monotonic(), set()
    last_metres, last_look = 0, began
    while page.inner_text("#zone-name") == start:
        assert time.monotonic() - began < 300, page.inner_text("#ship")
        shown = re.search(
            r"Gates.*?([\d,]+) m, (\d+)° (left|right)", page.text_content("#ship")
        )
        metres, degrees, side = shown.groups() if shown else ("0", "90", "")
        metres, degrees, now = (
            int(metres.replace(",", "")),
            int(degrees),
            time.monotonic(),
        )
        # By speed alone, a ship that drifts sideways would circle the gate.
        closing = (last_metres - metres) / (now - last_look)
        last_metres, last_look = metres, now
        keys = {"w"} if degrees < 40 and closing < 30 else set()
        keys |= {"a" if side == "left" else "d"} if shown and degrees > 15 else set()
        for key in keys ^ held:
            (page.keyboard.down if key in keys else page.keyboard.up)(key)
        page.wait_for_timeout(min(250, 2 * degrees + 20))
        # A turn is a tap, and then a look.
        for key in keys - {"w"}:
            page.keyboard.up(key)
        held = keys & {"w"}
        page.wait_for_timeout(300)
    page.keyboard.up("w")
    expect(page.locator("#zone-name")).not_to_have_text("In transit")
    return [start, page.inner_text("#zone-name")]


def look(page, link, picture):
    (url, _, token), trouble = link.partition("#token="), []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on(
        "console",
        lambda message: message.type == "error" and trouble.append(message.text),
    )
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on(
        "request",
        lambda request: request.url.startswith(url) or trouble.append(request.url),
    )
    page.goto(link)
    expect(page.locator("#legend")).to_contain_text("fleets")
    assert token not in page.url
    page.get_by_label("Colour by").select_option("shard")
    expect(page.locator("#legend")).to_contain_text("shard 1")
    page.get_by_role("button", name="Fly here").click()
    expect(page.locator("#power")).to_contain_text("charge")
    page.wait_for_timeout(500)
    zones = fly_to_nearest_gate(page)
    expect(page.locator("#power")).to_contain_text("charge")
    expect(page.locator("#events")).to_contain_text("entered")
    if picture:
        page.screenshot(path=picture)
    colours = page.evaluate(f"[...document.querySelectorAll('canvas')].map({COLOURS})")
    return {
        "trouble": list(trouble),
        "zones": zones,
        "colours": colours,
        "images": page.locator("img").count(),
        "text": page.inner_text("body"),
    }


def trespass(page, link):
    stranger = HTTPServer(("127.0.0.1", 0), Stranger)
    threading.Thread(target=stranger.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{stranger.server_port}/")
    return page.evaluate(TRESPASS, link.split("#token="))


def main():
    link, picture = (*sys.argv[1:], None)[:2]
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium")
        )
        seen = look(
            browser.new_page(viewport={"width": 1280, "height": 720}), link, picture
        )
        print(json.dumps({**seen, "stranger": trespass(browser.new_page(), link)}))


main()
