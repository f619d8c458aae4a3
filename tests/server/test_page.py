import json
import shutil

import pytest
from environment import need
from live_server import MARKUP, TEXT, serving
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(chromium, "Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def address(table_linker):
    """With a token, which every file and request of the page must carry."""
    with serving(table_linker, token="s3cret") as client:
        yield str(client.base_url.join("/token/s3cret/"))


@pytest.fixture
def page(browser, address):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        expect(page.locator("#status")).to_contain_text("mention")
        page.fill("#text", TEXT)
        expect(page.locator("mark")).to_have_text(["Edvard Munch", "Oslo", "Paris", "France"])
        yield page
        assert not faults


def test_a_mention_shows_its_entity_rivals_evidence_and_graph(page):
    expect(page.locator("#marked")).to_have_text(TEXT)
    expect(page.locator("mark").first).to_have_attribute("data-type", "person")
    page.click("mark:text('Paris')")
    expect(page.locator("#detail")).to_contain_text("Capital of France")
    assert page.locator("#detail dt").count() > 0
    assert page.locator("#graph line").count() == 2
    radii = [float(dot.get_attribute("r")) for dot in page.locator("#graph g:has-text('Paris') circle").all()]
    assert radii[0] > radii[1]
    page.locator("#detail button").nth(1).click()
    expect(page.locator("#detail")).to_contain_text("Town in Texas")


def test_the_keyboard_reaches_mentions_and_copies_json(page, client):
    page.focus("#copy")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Copied")
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    assert copied == client.post("/api/link", json={"text": TEXT}).json()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#detail h3")).to_have_text("Oslo")


def test_threshold_pipeline_queries_and_errors(page):
    page.fill("#text", "We flew to Paris")
    page.fill("#threshold", "0")
    expect(page.locator("mark")).to_have_text(["Paris"])
    page.fill("#threshold", "0.95")
    expect(page.locator("#status")).to_have_text("No mentions")
    page.click("#auto")
    with page.expect_request(lambda request: request.post_data_json and request.post_data_json["pipeline"] == "prior"):
        page.select_option("#pipeline", "prior")
    page.click("label:text('Query')")
    page.fill("#text", "edvard munch")
    expect(page.locator("mark")).to_have_text(["edvard munch"])
    page.fill("#text", "a" * 50_001)
    expect(page.locator("#status")).to_contain_text("limit")


def test_markup_stays_text(page):
    page.fill("#text", "Zorblax <b>bold</b>")
    expect(page.locator("#detail h3")).to_have_text(MARKUP)
    expect(page.locator("#marked")).to_have_text("Zorblax <b>bold</b>")
    assert page.locator("main img, main b, main a").count() == 0


def test_a_phone_in_dark_mode(page):
    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))

    light = brightness()
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})
    assert brightness() < 50 < 200 < light
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
