"""The front page, but for its editor."""

import pytest
from playwright.sync_api import expect
from visiting import CLIPBOARD, DESKTOP, PHONE, copied, cut_off, lose_the_gpu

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
    for part in ("h1", "#change ins", "#showcase img", "#speed-up", "#install"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#change ins")).to_have_text("import pyweb_scatter.numpy as np")
    assert page.locator("#showcase img").evaluate("(image) => image.naturalWidth") == 512
    factor = page.inner_text("#speed-up strong")[:-1]
    readme = README.read_text("utf-8").replace("*", "")
    assert f"{factor} times faster than NumPy" in " ".join(readme.split())
    assert not cut_off(page, "section")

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


def test_the_showcase_outlives_its_gpu_and_the_self_test_passes(new_page, site_url):
    page = new_page(site_url, reduced_motion="reduce")
    note, canvas = page.locator("#showcase-note"), page.locator("#showcase canvas")
    page.get_by_role("button", name="Play").click()
    expect(note).to_contain_text("The counts are equal")
    with page.expect_worker():
        lose_the_gpu(page)
    expect(note).not_to_contain_text("counts")
    expect(note).to_contain_text("The counts are equal")
    still = canvas.screenshot()
    assert len(still) > 50_000, "a blank canvas compresses to far less"
    assert any(canvas.screenshot() != still for _ in range(100))
    page.get_by_role("button", name="Pause").click()

    page.get_by_role("button", name="Run the self-test").click()
    expect(page.locator("#report")).to_contain_text("passed, 0 failed")
