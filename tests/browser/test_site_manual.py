"""The manual, rendered into the site."""

from playwright.sync_api import expect
from visiting import CLIPBOARD, PHONE, copied, cut_off


def test_reading_on_a_phone(new_page, site_url, site_folder):
    page = new_page(site_url + "manual/", viewport=PHONE, permissions=CLIPBOARD)
    page.locator("#contents").get_by_role("link", name="API").click()
    expect(page.locator("h1")).to_contain_text("API")
    expect(page.locator(".token.keyword").first).to_have_text("import")
    assert copied(page, page.get_by_role("button", name="Copy").first).startswith("import ")
    for chapter in site_folder.glob("manual/*.html"):
        page.goto(f"{site_url}manual/{chapter.name}")
        assert not cut_off(page, "article"), chapter.name


def test_dark_mode(new_page, site_url):
    page = new_page(site_url + "manual/", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 17, 24)")
