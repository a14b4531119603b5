"""Plays the first five minutes of `haven` in Chromium, as a person would, and prints what it saw as JSON.

python3 tests/browser/play.py LINK
"""

import json
import re
import sys
import time

from pages import chase, launch, nearest, open_page, take_picture
from playwright.sync_api import expect, sync_playwright


def press(page, label, row=None):
    scope = page.locator("#station tr", has_text=row) if row else page
    scope.get_by_role("button", name=label).locator("visible=true").first.click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def has(page, card, text):
    return lambda: text in page.inner_text(card)


def go_to(page, system):
    page.keyboard.press("m")
    page.get_by_label("Find a destination").fill(system)
    page.get_by_label("Find a destination").press("Enter")
    expect(page.locator("#chart footer")).to_contain_text(f"to {system}")
    take_picture(page, "map")
    # A ship that has just been hit cannot leave, so a pilot tries again.
    for _ in range(12):
        press(page, "Travel")
        page.wait_for_timeout(2000)
        if page.locator("#chart").is_hidden():
            break
    expect(page.locator("#banner")).to_contain_text(f"Travelling to {system}")
    take_picture(page, "journey")
    expect(page.locator("#place")).to_have_text(system)
    expect(page.locator("#nearby")).to_contain_text("Gate")


def fight(page):
    chase(
        page,
        "hostile",
        lambda: re.search(r"\b[1-7]\d%", page.inner_text("#target")),
        160,
        330,
    )
    page.keyboard.down("Space")
    page.wait_for_timeout(300)
    take_picture(page, "game")
    page.keyboard.up("Space")
    chase(
        page,
        "hostile",
        lambda: "Raiders at the door" not in page.inner_text("#quest"),
        160,
        330,
    )
    take_picture(page, "wrecks")


def loot(page):
    chase(page, "^cargo +Parts", has(page, "#gauges", "parts"))


def dock(page):
    page.keyboard.press("f")
    expect(page.get_by_role("tab", name="Market")).to_be_visible()


def sell(page):
    take_picture(page, "market")
    press(page, "Sell all", row="Parts")
    expect(page.locator("#news")).to_contain_text(re.compile(r"Sold \d+ parts"))
    press(page, "Repair")
    expect(page.locator("#news")).to_contain_text("Repaired")


def refit(page):
    open_tab(page, "Equipment")
    press(page, "Buy", row="Pulse gun")
    expect(page.locator("#station tr", has_text="Pulse gun").first).to_contain_text(
        "Fit"
    )
    take_picture(page, "equipment")
    press(page, "Fit", row="Pulse gun")
    expect(
        page.locator("#station tr", has_text=re.compile("Pulse gun.*Remove"))
    ).to_be_visible()


def take_job(page):
    open_tab(page, "Jobs")
    expect(page.locator("#station")).to_contain_text("Haul")
    take_picture(page, "jobs")
    press(page, "Take", row="Haul")
    expect(page.locator("#own-jobs")).to_contain_text("Haul")


def travel(page):
    go_to(page, re.search(r"from (\w+)", page.inner_text("#own-jobs"))[1])


def haul(page):
    job = re.search(r"Haul \S+ (\w+) from \w+ to (\w+)", page.inner_text("#own-jobs"))
    good, destination = job.groups()
    dock(page)
    open_tab(page, "Market")
    press(page, "for the job")
    expect(page.locator("#gauges")).to_contain_text(good)
    go_to(page, destination)
    dock(page)
    press(page, "Sell all", row=good)
    expect(page.locator("#quest")).to_contain_text("Into the Maw")


def buy_ship(page):
    if page.inner_text("#place") != "Haven":
        go_to(page, "Haven")
        dock(page)
    open_tab(page, "Ships")
    expect(page.locator("#station")).to_contain_text("Fighter")
    take_picture(page, "ships")
    press(page, "Buy", row="Fighter")
    expect(page.locator("#pilot")).to_contain_text("fighter")
    press(page, "Sell", row="Cadet")
    expect(page.locator("#station tr", has_text="Cadet")).to_have_count(0)


def die(page):
    go_to(page, "Maw")
    chase(page, "hostile", has(page, "#target", "%"), 100)
    chase(page, "hostile", lambda: not has(page, "#gauges", "Hull\n100%")(), 100)
    take_picture(page, "maw")
    chase(page, "hostile", has(page, "#banner", "is lost"), 100)
    take_picture(page, "death")


def come_back(page):
    expect(page.locator("#pilot")).to_contain_text("cadet")
    press(page, "Undock")
    expect(page.locator("#nearby")).to_contain_text("Haven shipyard")
    chase(page, "^gate", lambda: re.search(r"[3-9]\d m/s", page.inner_text("#gauges")))


def main():
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        page, trouble = open_page(launch(playwright), sys.argv[1])
        expect(page.locator("#nearby")).to_contain_text("Raider")
        expect(page.locator("#nearby")).to_contain_text("B<")
        names = [page.inner_text("#pilot h1"), nearest(page, "ally B<")["name"]]
        take_picture(page, "start")
        began = time.monotonic()
        deeds = []
        for deed in (
            fight,
            loot,
            dock,
            sell,
            refit,
            take_job,
            travel,
            haul,
            buy_ship,
            die,
            come_back,
        ):
            deed(page)
            deeds.append(deed.__name__)
            print(f"{time.monotonic() - began:.0f} s: {deed.__name__}", file=sys.stderr)
        images = page.locator("img").count()
        print(
            json.dumps(
                {"deeds": deeds, "names": names, "trouble": trouble, "images": images}
            )
        )


main()
