"""The editor never loses text. None of this needs Python, so the browser has no GPU."""

import zlib
from base64 import b64encode
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from visiting import CLIPBOARD, copied, press, text_of

LINKED = "import pyweb_scatter.numpy as np\nprint('é</textarea>')\nnp.arange(5)"


def link_to(source):
    """Version 1 of the format, which must open for ever."""
    return "#program=" + quote(b64encode(zlib.compress(source.encode())), safe="")


@pytest.fixture
def page(new_page, site_url, plain_browser):
    return new_page(site_url, plain_browser, permissions=CLIPBOARD)


def type_in(page, words):
    text_of(page).press("ControlOrMeta+End")
    page.keyboard.type(words)
    return text_of(page).input_value()


def test_a_draft_outlives_a_reload_another_page_and_its_tab(page, site_url):
    press(page, "Fluid")
    mine = type_in(page, "# mine")
    page.reload()
    expect(text_of(page)).to_have_value(mine)
    page.get_by_role("link", name="Read the manual").click()
    page.go_back()
    expect(text_of(page)).to_have_value(mine)

    other = page.context.new_page()
    other.goto(site_url)
    press(other, "Fluid")
    expect(text_of(other)).to_have_value(mine)
    type_in(other, " and theirs")
    page.reload()
    expect(text_of(page)).to_have_value(mine)


def test_reset_can_be_undone(page):
    source, mine = text_of(page).input_value(), type_in(page, "# mine")
    press(page, "Reset")
    expect(text_of(page)).to_have_value(source)
    page.keyboard.press("ControlOrMeta+z")
    expect(text_of(page)).to_have_value(mine)
    press(page, "Reset")
    page.reload()
    press(page, "Undo reset")
    expect(text_of(page)).to_have_value(mine)


def test_changes_to_a_linked_program_stay(page, site_url):
    page.goto(site_url + link_to(LINKED))
    expect(text_of(page)).to_have_value(LINKED)
    expect(page.locator("#link-note")).to_contain_text("has not run")
    mine = type_in(page, " + 1")
    page.reload()
    expect(text_of(page)).to_have_value(mine)
    page.goto(site_url + "#try")
    page.go_back()
    expect(text_of(page)).to_have_value(mine)
    page.goto(site_url + link_to("another"))
    expect(text_of(page)).to_have_value("another")
    page.goto(site_url + "index.html")
    press(page, "From your link")
    expect(text_of(page)).to_have_value(mine)
    press(page, "Reset")
    expect(text_of(page)).to_have_value(LINKED)


def test_copying_a_link(page):
    note = page.locator("#link-note")
    text_of(page).fill("#" * 20_001)
    press(page, "Copy a link")
    expect(note).to_contain_text("too long for a link")
    text_of(page).fill(LINKED)
    expect(note).to_be_hidden()
    expect(page.locator("#share")).to_have_text("Copy a link")
    link = copied(page, page.locator("#share"))
    later = type_in(page, " + 1")
    page.reload()
    expect(text_of(page)).to_have_value(later)

    friend = page.context.new_page()
    friend.goto(link[:-5])
    expect(friend.locator("#link-note")).to_contain_text("cut short")
    friend.goto(link)
    expect(text_of(friend)).to_have_value(LINKED)


def test_a_browser_that_stores_nothing_says_so(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    type_in(page, "# mine")
    expect(page.locator("#link-note")).to_contain_text("will not store your text")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()
