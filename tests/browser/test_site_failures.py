"""What a visitor sees when a download fails, or there is no GPU."""

import pytest
from playwright.sync_api import expect
from visiting import PHONE, cut_off


def refuse(route):
    route.fulfill(status=503)


def cut_short(route):
    route.fulfill(body=route.fetch().body()[:1000])


def test_a_failed_download_is_named_and_can_be_retried(new_page, site_url):
    page = new_page(site_url + "manual/", viewport=PHONE)
    for files, fault, message in [
        ("worker.js", refuse, "worker.js did not download"),
        ("pyodide.mjs", refuse, "pyodide.mjs did not download"),
        ("*.wasm", lambda route: route.abort(), "wasm did not download (the connection failed)"),
        ("python_stdlib.zip", cut_short, "python_stdlib.zip was cut short"),
        ("numpy-*.whl", refuse, "whl did not download (the server answered 503)"),
    ]:
        page.context.route(f"**/{files}", fault)
        page.click("#retry") if "playground" in page.url else page.goto(
            site_url + "playground.html"
        )
        expect(page.locator("#cause")).to_contain_text(message)
        expect(page.locator("#loading")).to_be_hidden()
        assert not cut_off(page, "#failure")
        page.context.unroute(f"**/{files}")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#result")).to_contain_text("40.")
    expect(page.locator("#failure")).to_be_hidden()


def test_a_script_that_does_not_download(new_page, site_url):
    page = new_page(site_url + "manual/")
    page.route("**/js/engine.js", refuse, times=1)
    page.goto(site_url + "playground.html")
    page.get_by_role("button", name="Reload").click()
    expect(page.get_by_label("data")).to_have_value("[0, 0, 0, 0, 0]")


@pytest.mark.parametrize("name", ["index.html", "playground.html", "benchmark.html"])
def test_a_missing_adapter_is_reported_before_python_loads(new_page, site_url, plain_browser, name):
    page = new_page(site_url + name, plain_browser)
    expect(page.locator("#cause")).to_contain_text("offers no adapter. Turn on")
    fetched = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert not page.workers and not [url for url in fetched if "worker.js" in url]
    assert not page.locator("[data-needs-python]:enabled").count()
