"""The front page, but for its editor."""

import re

import pytest
from playwright.sync_api import expect
from visiting import (
    CLIPBOARD,
    DESKTOP,
    PHONE,
    copied,
    cut_off,
    lose_the_gpu,
    pixels_of,
    press,
    text_of,
)

from pyweb_scatter.host.site.manual import README

# As version 0.1.0 wrote them, with what it showed.
FIRST_LINKS = {
    "#op=scatter_nd&reduction=add&dtype=float32&out_of_bounds=ignore"
    "&data=%5B0%2C+0%2C+0%2C+0%2C+0%2C+0%2C+0%5D"
    "&indices=%5B%5B1%5D%2C+%5B4%5D%2C+%5B1%5D%2C+%5B9%5D%2C+%5B-1%5D%2C+%5B1%5D%5D"
    "&updates=%5B10%2C+20%2C+30%2C+40%2C+50%2C+60%5D": (
        "array([  0., 100.,   0.,   0.,  20.,   0.,  50.], dtype=float32)"
    ),
    "index.html#op=tensor_scatter&dtype=int8&axis=1&mode=circular&out_of_bounds=raise"
    "&data=%5B%5B1%2C+2%2C+3%5D%5D&indices=%5B2%5D&updates=%5B%5B10%2C+20%5D%5D": (
        "array([[20,  2, 10]], dtype=int8)"
    ),
    "index.html#op=gather_nd&dtype=float16&batch_dims=0&out_of_bounds=ignore"
    "&data=%28nan%2C+-Infinity%2C+true%29&indices=%5B%5B2%5D%2C+%5B1%5D%5D": (
        "array([  1., -inf], dtype=float16)"
    ),
}


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_the_first_screen_needs_no_python_and_no_gpu(new_page, site_url, plain_browser, screen):
    page = new_page(site_url, plain_browser, viewport=screen, permissions=CLIPBOARD)
    for part in ("h1", "#change ins", "#still", "#cause"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#change ins")).to_have_text("import pyweb_scatter.numpy as np")
    assert pixels_of(page.locator("#still")).std() > 20
    expect(page.locator("#cause")).to_contain_text("adapter")
    factor = page.inner_text("#speed-up strong")[:-1]
    readme = README.read_text("utf-8").replace("*", "")
    assert f"{factor} times faster than NumPy" in " ".join(readme.split())
    assert not cut_off(page, ".hero, #try, section")

    command, _, wheel = copied(page, page.locator(".start button")).rpartition(" ")
    assert command == "%pip install"
    response = page.request.get(wheel)
    assert response.body().startswith(b"PK")
    assert response.headers["access-control-allow-origin"] == "*"
    page.get_by_role("link", name="Read the manual").click()
    expect(page.locator("#contents")).to_be_visible()


def test_playground_links_to_this_page_still_open(new_page, site_url):
    page = new_page(site_url + "manual/")
    forwarded = {}
    for link, result in FIRST_LINKS.items():
        page.goto(site_url + link)
        page.wait_for_url("**/playground.html#*")
        forwarded[page.url] = result
    for url, result in forwarded.items():  # One Python serves them all.
        page.goto(url)
        expect(page.locator("#result")).to_have_text(result)
        expect(page.locator("#link-note")).to_be_hidden()
    page.goto(site_url + next(iter(FIRST_LINKS)).partition("&updates")[0])
    expect(page.locator("#link-note")).to_contain_text("It lacks updates")


def test_it_opens_on_a_simulation_that_outlives_its_gpu(new_page, site_url):
    page = new_page(site_url + "manual/", viewport=DESKTOP)
    # Whatever the adapter, the page starts at 256 and finds that too slow.
    sizes = page.request.get(site_url + "js/front/sizes.js").text()
    sizes = sizes.replace("(isSoftware ?", "(true ?").replace("${LEAST_SIDE}", "256")
    sizes = sizes.replace("MS = 33", "MS = 0.01")
    page.route(
        "**/sizes.js", lambda route: route.fulfill(body=sizes, content_type="text/javascript")
    )
    page.goto(site_url)
    canvas, rate = page.locator("#pictures canvas"), page.locator("#rate")
    expect(canvas).to_have_attribute("width", "256")
    expect(canvas).to_have_attribute("width", "128")
    expect(text_of(page)).to_have_value(re.compile("SIDE = 128 "))
    for part in (canvas, rate, page.locator("#library"), page.locator(".pce-line").nth(20)):
        expect(part).to_be_in_viewport()
    with page.expect_worker():
        lose_the_gpu(page)
    expect(page.locator("#stop")).to_be_enabled()
    expect(rate).to_have_text(re.compile(r"[\d.]+"))
    still = pixels_of(canvas)
    assert still[..., :3].std() > 5
    assert any((pixels_of(canvas) != still).any() for _ in range(100))
    press(page, "Stop")

    page.get_by_role("button", name="Run the self-test").click()
    expect(page.locator("#report")).to_contain_text("passed, 0 failed")
