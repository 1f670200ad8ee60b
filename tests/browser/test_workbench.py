"""The workbench, end to end. Set SCREENSHOTS to a folder to keep a picture of each test's last page."""

import json
import os
import re
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import uncipher
from benchmarks.browser import FINISHED, chromium, serving
from tests.codes import prose
from tests.samples import HARBOUR, SENTENCE

CIPHER = uncipher.encipher(SENTENCE, "simple", seed=1).ciphertext
LETTERS = re.sub("[^a-z]", "", SENTENCE.lower())
NOISE = " ".join(map(str, np.random.default_rng(0).integers(90, size=200)))
expect.set_options(timeout=20_000)
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture(scope="module")
def address():
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address, request):
    """No test may cause a script error, a dialog, or a request to anywhere else."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(address) or faults.append(sent.url))
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        yield page
        if (folder := os.environ.get("SCREENSHOTS")) and not page.is_closed():
            page.screenshot(path=Path(folder, f"{request.node.name}.png"), full_page=True)
    assert not faults


def solve(page, text):
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")
    page.wait_for_selector(FINISHED, timeout=60_000)


def shown(page, part="b"):
    return "".join(page.locator(f".cell > {part}").all_text_contents())


def running(address, wanted):
    for _ in range(100):
        if (count := json.load(DIRECT.open(f"{address}api/about"))["searches"]) == wanted:
            break
        time.sleep(0.1)
    return count


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path()


def test_a_pasted_cryptogram_is_solved_and_can_be_copied_and_its_key_applied(page):
    page.evaluate("text => navigator.clipboard.writeText(text)", CIPHER)
    page.keyboard.press("Control+V")
    expect(page.locator("#verdict")).to_have_text("Solved")
    assert (shown(page), shown(page, "i")) == (LETTERS, re.sub("[^A-Z]", "", CIPHER.upper()))
    expect(page.locator("#status")).to_contain_text("read as letters, with word breaks")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == SENTENCE
    assert uncipher.apply(downloaded(page, "#download"), CIPHER) == SENTENCE


def test_a_paste_can_add_to_a_text_and_a_typed_crib_is_honoured(page):
    page.evaluate("text => navigator.clipboard.writeText(text)", CIPHER[8:])
    page.keyboard.type(CIPHER[:8])
    page.keyboard.press("Control+V")
    page.select_option("#seconds", "2")
    page.locator("#crib").press_sequentially("drawez")
    page.keyboard.press("Enter")
    page.wait_for_selector(FINISHED)
    assert (page.input_value("#text"), "drawez" in shown(page)) == (CIPHER, True)


def test_a_symbol_shows_its_places_and_its_likeliest_letters(page):
    solve(page, CIPHER)
    page.click('[data-position="2"]')
    expect(page.locator(".cell.same")).to_have_count(LETTERS.count("e"))
    expect(page.locator("#places .line")).to_have_count(LETTERS.count("e"))
    expect(page.locator("#letters:not([inert]) b").first).to_have_text("e")
    second = page.locator("#letters b").nth(1).text_content()
    page.keyboard.type("2]")
    assert shown(page) == LETTERS.replace("e", second)
    expect(page.locator(".cursor")).to_have_attribute("data-position", str(LETTERS.index("e", 3)))


def test_from_the_keyboard_a_word_is_locked_solved_around_undone_and_redone(page):
    page.select_option("#seconds", "2")
    solve(page, uncipher.encipher("A cat sat", "simple", seed=1).ciphertext)
    first = shown(page)
    for _ in range(20):
        if page.evaluate("document.activeElement.id") != "keys":
            page.keyboard.press("Tab")
    expect(page.locator("#keys")).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.keyboard.type("hax")
    page.keyboard.press("Backspace")
    page.keyboard.type("s")
    expect(page.locator(".cell > .locked")).to_have_count(6)
    page.keyboard.press("Enter")
    page.wait_for_selector(FINISHED)
    assert re.fullmatch("ahas.as", solved := shown(page))
    for _ in range(6):
        page.keyboard.press("Control+Z")
    assert (shown(page), page.locator(".cell > .locked").count()) == (first, 0)
    for _ in range(6):
        page.keyboard.press("Control+Shift+Z")
    assert shown(page) == solved


def test_a_lock_turns_its_whole_place_of_a_keyword(page):
    solve(page, uncipher.encipher(SENTENCE, "vigenere", "lemon").ciphertext)
    page.click('[data-position="0"]')
    page.keyboard.type("u")
    page.click("#tab-key")
    expect(page.locator("#key-line")).to_have_text("Vigenère, keyword KEMON")
    expect(page.locator('[data-position="5"] b')).to_have_text("e")


def test_a_reload_and_a_saved_file_lose_nothing(page):
    solve(page, CIPHER)
    page.click('[data-position="3"]')
    page.keyboard.type("zq")
    edited = shown(page)
    page.reload()
    expect(page.locator(".cursor")).to_have_attribute("data-position", "5")
    assert (shown(page), page.input_value("#text")) == (edited, CIPHER)
    saved = downloaded(page, "#save")
    page.click("#undo")
    assert shown(page) == LETTERS.replace("o", "z")
    page.click("#new")
    expect(page.locator("#desk")).to_be_hidden()
    page.set_input_files("#file", saved)
    expect(page.locator("#verdict")).to_be_visible()
    assert shown(page) == edited
    for change, message in (({"uncipher_work": 2}, "upgrade uncipher"), ({"locks": [1]}, "damaged")):
        data = json.dumps(json.loads(saved.read_text()) | change).encode()
        page.set_input_files("#file", {"name": "work.json", "mimeType": "application/json", "buffer": data})
        expect(page.locator("#message")).to_contain_text(message)
        assert shown(page) == edited


def test_a_dropped_file_is_read_and_the_reading_can_be_changed(page):
    data = list(f"{CIPHER}\r\n".encode("utf-16"))
    script = (
        "data => { const all = new DataTransfer(); all.items.add(new File([new Uint8Array(data)], 'a')); return all }"
    )
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(script, data)})
    expect(page.locator("#verdict")).to_have_text("Solved")
    page.select_option("#format", "characters")
    expect(page.locator("#reading")).to_contain_text(f"{len(CIPHER)} symbols")
    page.select_option("#format", "numbers")
    expect(page.locator("#message")).to_contain_text("no symbols when read as numbers")


def test_alternatives_can_be_chosen_and_the_charts_drawn(page):
    page.select_option("#seconds", "2")
    solve(page, uncipher.encipher("the old man", "simple", seed=1).ciphertext)
    page.click("#tab-readings")
    second = page.locator(".reading > span").nth(1)
    second.click()
    expect(page.locator(".cell > b")).to_have_text(list(second.inner_text().split("\n")[0].replace(" ", "")))
    solve(page, uncipher.encipher(HARBOUR, "vigenere", "lantern").ciphertext)
    page.click("#tab-statistics")
    expect(page.locator("#panel")).to_contain_text("A period of 7 stands out")
    expect(page.locator(".chart svg")).to_have_count(2)
    assert page.locator(".repeat").count() > 3


def test_a_search_shows_its_reading_and_is_stopped_by_the_user_or_a_closed_tab(page, address):
    page.select_option("#seconds", "600")
    page.fill("#text", NOISE)
    page.click("#solve")
    expect(page.locator(".cell > .doubt-3").first).to_be_visible()
    expect(page.locator("#verdict")).to_have_text("Searching")
    page.keyboard.press("Escape")
    expect(page.locator("#reading")).to_contain_text("stopped")
    page.click("#solve")
    assert running(address, 1) == 1
    page.close()
    assert running(address, 0) == 0


def test_markup_stays_text(page):
    page.select_option("#seconds", "2")
    page.select_option("#format", "names")
    solve(page, "<script>alert(1)</script> <img/src=x/onerror=alert(1)> <u>b</u> " * 9)
    for tab in ("readings", "key", "statistics"):
        page.click(f"#tab-{tab}")
        expect(page.locator("#panel button").first).to_be_visible()
        assert page.locator("main :is(script, img, u)").count() == 0
    assert shown(page, "i").startswith("<script>alert(1)</script><img")


def test_a_long_cipher_draws_only_what_is_in_sight(page):
    plain = prose(2100, 4)
    data = uncipher.encipher(plain, "homophonic", seed=1).ciphertext.encode()
    page.set_input_files("#file", {"name": "long.txt", "mimeType": "text/plain", "buffer": data})
    page.wait_for_selector(FINISHED)
    page.click('[data-position="0"]')
    page.keyboard.press("Control+End")
    letters = re.sub("[^a-z]", "", plain.lower())
    assert len(letters) > 75_000
    expect(page.locator(".cursor")).to_have_attribute("data-position", str(len(letters) - 1))
    assert 100 < len(shown(page)) < 1000
    assert letters.endswith(shown(page))


@pytest.mark.parametrize(("width", "scheme", "example"), [(320, "dark", "0"), (768, "light", "1"), (1280, "dark", "2")])
def test_it_fits_every_width_in_light_and_dark(page, width, scheme, example):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.select_option("#example", example)
    expect(page.locator("#verdict")).to_have_text("Solved")
    page.click("#tab-statistics")
    expect(page.locator(".chart svg")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == width

    def dark():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 128

    assert dark() == (scheme == "dark")
    page.click("#theme")
    assert dark() == (scheme == "light")


def test_a_correction_or_another_reading_keeps_the_locks_on_their_symbols(page):
    solve(page, CIPHER)
    page.click('[data-position="3"]')
    page.keyboard.type("z")
    page.select_option("#format", "letters")
    page.select_option("#format", "")
    page.focus("#text")
    page.keyboard.press("Control+Home")
    page.keyboard.type(CIPHER[:4])
    expect(page.locator(".cell > b")).to_have_text(list("the" + LETTERS.replace("o", "z")))
    page.select_option("#format", "characters")
    expect(page.locator("#reading")).to_contain_text("read as characters")
    page.select_option("#format", "letters")
    expect(page.locator(".cell > .locked")).to_have_text(["z"] * LETTERS.count("o"))


def test_a_reload_in_the_middle_of_a_search_keeps_its_reading(page):
    page.select_option("#seconds", "600")
    page.fill("#text", NOISE)
    page.click("#solve")
    expect(page.locator(".cell > .doubt-3").first).to_be_visible()
    assert json.loads(downloaded(page, "#save").read_text())["result"]
    page.reload()
    expect(page.locator("#reading")).to_contain_text("stopped")


def test_work_that_was_saved_in_format_1_opens(page):
    page.set_input_files("#file", Path(__file__).parent.parent / "stored" / "1.uncipher.json")
    expect(page.locator(".cell > .locked")).to_have_text(["a"] * 9)
    assert shown(page).startswith("amapisonlyapromise")
