"""The manual, rendered into the site."""

import re
from html import unescape
from urllib.parse import unquote, urldefrag

from playwright.sync_api import expect
from visiting import CLIPBOARD, PHONE, copied, cut_off

from pyweb_scatter.host.site.manual import DOCS


def test_every_link_leads_somewhere(site_folder):
    pages = [*site_folder.glob("*.html"), *site_folder.glob("manual/*.html")]
    assert {page.stem for page in pages} > {path.stem for path in DOCS.glob("*.md")}
    for page in pages:
        for link in re.findall(r'<[^>]* (?:href|src)="([^":]*)"', page.read_text("utf-8")):
            address, anchor = urldefrag(unquote(unescape(link)))
            target = page.parent / address.partition("?")[0] if address else page
            assert target.is_file(), f"{page.name} links to {link}"
            if anchor:
                assert f'id="{anchor}"' in target.read_text("utf-8"), f"{page.name} has {link}"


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
