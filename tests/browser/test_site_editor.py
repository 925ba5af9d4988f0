"""The front page's editor, as a visitor uses it."""

import re

import pytest
from playwright.sync_api import expect
from visiting import CLIPBOARD, PHONE, copied, cut_off

IMPORT = "import pyweb_scatter.numpy as np\n"


@pytest.fixture(scope="module")
def page(new_shared_page, site_url):
    return new_shared_page(site_url, viewport=PHONE, permissions=CLIPBOARD, reduced_motion="reduce")


def press(page, name):
    page.locator("#try").get_by_role("button", name=name, exact=True).click()


def text_of(page):
    return page.get_by_role("textbox", name="Program")


def run(page, source):
    text_of(page).fill(source)
    press(page, "Run")


@pytest.mark.parametrize("title", ["Ten million points", "Particles", "K-means"])
def test_each_program_agrees_with_numpy_and_moves(page, title):
    press(page, title)
    source = text_of(page).input_value()
    smaller = re.sub(r"[\d_]+_000\b", "3000", source).replace("LEVELS = 10", "LEVELS = 5")
    assert smaller != source
    run(page, smaller)
    expect(page.locator("#verdict, #program-error").filter(visible=True)).to_contain_text(
        "identical"
    )
    for time in ("#numpy-time", "#gpu-time"):
        expect(page.locator(time)).to_have_text(re.compile(r"[\d.]+ m?s"))
    frame = page.locator("#frame")
    first = frame.get_attribute("src")
    assert frame.evaluate("async (image) => (await image.decode(), image.naturalWidth)") == 512
    if "points" in title:
        press(page, "Zoom in")
    expect(frame).not_to_have_attribute("src", first)
    assert not cut_off(page, ".toolbar, #outcome")
    press(page, "Stop")
    expect(page.locator("#stop")).to_be_disabled()
    press(page, "Reset")
    expect(text_of(page)).to_have_value(source)


def test_run_brings_the_picture_into_view(page):
    """An animation rests out of sight, so it would otherwise seem that nothing had run."""
    text_of(page).fill(IMPORT + "np.arange(3)")
    picture = page.locator("#viewer")
    page.locator("#run").evaluate("(button) => button.scrollIntoView({ block: 'end' })")
    expect(picture).not_to_be_in_viewport()
    press(page, "Run")
    expect(page.locator("#verdict")).to_contain_text("identical")
    expect(picture).to_be_in_viewport(ratio=0.99)

    page.locator("#editor").evaluate("(editor) => editor.scrollIntoView()")
    expect(picture).not_to_be_in_viewport()
    text_of(page).press("ControlOrMeta+Enter")
    expect(picture).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#verdict")).to_contain_text("identical")


def test_results_that_differ_and_programs_that_fail(page):
    run(page, IMPORT + "print('<b>')\nnp.arange(4) * (np.__name__ == 'numpy')")
    expect(page.locator("#verdict")).to_contain_text("differ in 3 of 4 values")
    expect(page.locator("#printed")).to_have_text("<b>")
    run(page, IMPORT + "np.ones(2) + 1e-9 * (np.__name__ == 'numpy')")
    expect(page.locator("#verdict")).to_contain_text("agree, but for rounding of up to 1e-09")
    for source, message in [
        ("1 +", "SyntaxError"),
        ("x = 1", "needs the line `import pyweb_scatter.numpy as np`"),
        (IMPORT + "x = 1", "must end with the array to show"),
        (IMPORT + "np.zeros(2)[5]", "line 2"),
    ]:
        run(page, source)
        expect(page.locator("#program-error")).to_contain_text(message)


def test_an_endless_program_can_be_stopped(page):
    run(page, IMPORT + "while True: pass\n0")
    with page.expect_worker():
        press(page, "Stop")
    run(page, IMPORT + "np.arange(3)")
    expect(page.locator("#verdict")).to_contain_text("identical")


def test_a_link_is_shown_and_waits_for_run(page):
    source = IMPORT + "print('ran', 'é</textarea>')\nnp.arange(5)"
    text_of(page).fill(source)
    link = copied(page, page.locator("#share"))
    press(page, "Reset")
    page.goto(link[:-5])
    expect(page.locator("#link-note")).to_contain_text("cut short")
    page.goto(link)
    page.reload()
    expect(text_of(page)).to_have_value(source)
    expect(page.locator("#run")).to_be_enabled()
    expect(page.locator("#link-note")).to_contain_text("has not run")
    assert page.inner_text("#numpy-time") == page.inner_text("#gpu-time")
    expect(page.locator("#stop")).to_be_disabled()
    press(page, "Run")
    expect(page.locator("#printed")).to_have_text("ran é</textarea>")
