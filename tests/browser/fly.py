"""Opens the console in Chromium, flies a guest's ship through a gate, and prints what it saw as JSON.

python3 tests/browser/fly.py LINK
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from pages import chase, launch, open_page, take_picture
from playwright.sync_api import expect, sync_playwright

COLOURS = """canvases => canvases.map((canvas) => new Set(new Uint32Array(
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size)"""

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


def look(page):
    return {
        "colours": page.locator("canvas:visible").evaluate_all(COLOURS),
        "images": page.locator("img").count(),
        "text": page.inner_text("body"),
    }


def use_console(page):
    expect(page.locator("#legend")).to_contain_text("fleets")
    assert "token" not in page.url
    seen = look(page)
    page.get_by_label("Colour by").select_option("shard")
    expect(page.locator("#legend")).to_contain_text("shard 1")
    page.get_by_role("button", name="Fly here").click()
    return seen


def fly_through_gate(page):
    place = page.locator("#place")
    expect(page.locator("#gauges")).to_contain_text("Hull")
    start = place.inner_text()
    chase(page, "^gate", lambda: place.inner_text() != start, seconds=300)
    expect(place).not_to_have_text("In transit")
    expect(page.locator("#nearby")).to_contain_text(f"Gate to {start}")
    take_picture(page, "guest")
    return {**look(page), "zones": [start, place.inner_text()]}


def trespass(page, link):
    stranger = HTTPServer(("127.0.0.1", 0), Stranger)
    threading.Thread(target=stranger.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{stranger.server_port}/")
    return page.evaluate(TRESPASS, link.split("#token="))


def main():
    link = sys.argv[1]
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page, trouble = open_page(browser, link)
        seen = {"console": use_console(page), "game": fly_through_gate(page)}
        stranger = trespass(browser.new_page(), link)
        print(json.dumps({**seen, "trouble": trouble, "stranger": stranger}))


main()
