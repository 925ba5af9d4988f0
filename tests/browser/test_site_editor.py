"""The front page's editor, as a visitor uses it on a phone in the dark."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from visiting import PHONE, cut_off, pixels_of, press, run, text_of

pytestmark = pytest.mark.xdist_group("editor")  # They share a page.

IMPORT = "import pyweb_scatter.numpy as np\n"
ON_NUMPY = "(np.__name__ == 'numpy')"
OWN_PROFILE = (
    "import pyweb_scatter as ps\nwith ps.profile() as p:\n    n = int(np.arange(9).sum())\nprint(p)"
)


@pytest.fixture(scope="module")
def page(new_shared_page, site_url):
    return new_shared_page(site_url, viewport=PHONE, color_scheme="dark", reduced_motion="reduce")


def picture(page):
    return page.locator("#pictures canvas").first


def says(page, part, text):
    if part != "#program-error":
        assert not page.inner_text("#program-error")
    assert text in page.inner_text(part)


def test_with_reduced_motion_nothing_runs_unasked(page):
    expect(page.get_by_role("button", name="Try it on your GPU")).to_be_in_viewport()
    expect(page.locator("#still")).to_be_visible()
    expect(page.locator("#stop")).to_be_disabled()


@pytest.mark.parametrize(
    ("title", "pointer"),
    [
        ("Slime", "(32.0, 32.0)"),
        ("Plasma", "(0.5, 1.0)"),
        ("Fluid", "(32.0, 16.0)"),
        ("Graph", "(0.1, 0.1)"),
    ],
)
def test_a_simulation_draws_numpys_pixels_and_feels_the_pointer(page, title, pointer):
    expect(page.locator("#run")).to_be_enabled()
    press(page, title)
    source = re.sub(r"SIDE = \d+", "SIDE = 64", text_of(page).input_value())
    source = source.replace("while await", "for _ in range(3):\n    await").replace("e():", "e()")

    def pixels(library, pointer):
        text_of(page).fill(source.replace("canvas.pointer", f"[{pointer}][0]"))
        radio = page.get_by_role("radio", name=library)
        press(page, "Run") if radio.is_checked() else radio.check()
        expect(page.locator("#stop")).to_be_disabled()
        says(page, "#printed", "")
        assert not page.inner_text("#printed"), "a warning"
        return pixels_of(picture(page)).astype(int)

    calm, expected, got = pixels("NumPy", None), pixels("NumPy", pointer), pixels("GPU", pointer)
    assert expected.shape == (64, 64, 4) and expected[..., :3].std() > 5
    wrong, stirred = ((abs(x - expected).max(-1) > 8).sum() for x in (got, calm))
    assert wrong < stirred / 4 and wrong < 40
    assert not cut_off(page, ".actions, #outcome")


def test_a_live_program_follows_the_pointer_and_rests(page):
    press(page, "Your script")
    text_of(page).fill(
        "import numpy as np, pyweb_scatter as ps\n"
        "x = np.zeros((2, 4), np.float32)\n"
        "canvas = ps.imshow(x, 'gray', vmin=0, vmax=256)\n"
        "while await canvas.frame():\n"
        "    x = (x + 1) % 256\n"
        "    canvas.draw(x)\n"
        "    if canvas.pointer: print('at', *map(int, canvas.pointer))\n"
    )
    press(page, "Run")
    expect(page.locator("#rate")).to_have_text(re.compile(r"[\d.]+"))
    expect(page.locator(".pce-line").nth(5)).to_have_attribute("data-time", re.compile("ms"))
    width = picture(page).bounding_box()["width"]
    picture(page).hover(position={"x": 0.9 * width, "y": 0.4 * width})
    expect(page.locator("#printed")).to_contain_text("at 3 1")

    def steps_in_twenty_frames():
        def wait():
            page.evaluate(
                "async () => { for (let k = 20; k--; ) await new Promise(requestAnimationFrame); }"
            )
            return int(pixels_of(picture(page))[0, 0, 0])

        before = wait()
        return (wait() - before) % 256

    assert 0 < steps_in_twenty_frames() < 40
    page.locator("footer").scroll_into_view_if_needed()
    assert steps_in_twenty_frames() <= 1, "only a step that was under way"
    press(page, "Pause")
    assert steps_in_twenty_frames() <= 1
    press(page, "Resume")
    assert steps_in_twenty_frames() > 0
    press(page, "Stop")


def test_the_example_script(page):
    press(page, "Your script")
    if page.inner_text("#reset") == "Reset":
        press(page, "Reset")
    run(page, text_of(page).input_value().replace("512, 60", "32, 4"))
    says(page, "#verdict", "identical")
    says(page, "#printed", "Points that never escape: ")
    for time in ("#numpy-time", "#gpu-time"):
        expect(page.locator(time)).to_have_text(re.compile(r"[\d.]+ m?s"))
    expect(page.locator("#on-cpu")).to_be_hidden()
    expect(page.locator("#viewer")).to_be_in_viewport(ratio=0.5)


def test_a_script_that_draws_with_pyplot_has_numpys_pixels(page):
    run(
        page,
        "import numpy\nimport matplotlib.pyplot as plt\n"
        "x = numpy.arange(256, dtype='f4').reshape(8, 32)\n"
        "plt.figure(figsize=(4, 4))\nplt.imshow(x, cmap='gray')\nplt.title('<b>')\nplt.show()",
    )
    says(page, "#verdict", "identical")
    np.testing.assert_array_equal(pixels_of(picture(page))[..., 1], np.arange(256).reshape(8, 32))


def test_a_picture_function_can_be_zoomed_or_animated(page):
    press(page, "Fractal")
    text_of(page).fill(text_of(page).input_value().replace("LEVELS = 10", "LEVELS = 3"))
    press(page, "Run")
    expect(page.locator("#verdict, #program-error").filter(visible=True)).to_contain_text("identi")
    first = pixels_of(picture(page))
    press(page, "Zoom in")
    assert any((pixels_of(picture(page)) != first).any() for _ in range(200))
    run(page, IMPORT + "def picture():\n    for k in range(5):\n        yield np.ones((k + 1, 2))")
    assert pixels_of(picture(page)).shape == (5, 2, 4)


@pytest.mark.parametrize(
    ("source", "part", "text"),
    [
        ("print('<b>', np.arange(3) + 1)", "#printed", "<b> [1 2 3]"),
        ("np.arange(3) + 1", "#printed", "array([1, 2, 3])"),
        ("print(f'{np.arange(3).sum():>3}')", "#verdict", "identical"),
        ("assert (await np.arange(3).numpy())[2] == 2\nx = np.arange(3)", "#verdict", "identical"),
        ("import time\nprint(time.time(), np.arange(3))", "#verdict", "identical"),
        (f"np.arange(4) * {ON_NUMPY}", "#verdict", "3 of 4 values: result[1] is 0, and 1 in NumPy"),
        (f"np.asarray([1e9, 1 + {ON_NUMPY}])", "#verdict", "differ in 1 of 2 values"),
        (f"np.asarray([1 + 1e-9 * {ON_NUMPY}])", "#verdict", "but for rounding of up to 1e-09"),
        ("print(np.random.rand(3))", "#verdict", "drew different random numbers"),
        ("np.random.seed(1)\nprint(np.random.rand(3))", "#verdict", "identical"),
        ("import numpy\nnumpy.arange(3) + 1", "#on-cpu", "ran on the CPU"),
        ("np.linalg.eigvalsh(np.ones((2, 2)))", "#on-cpu", "Line 2 ran on the CPU"),
        (OWN_PROFILE, "#printed", "n = int(np.arange(9).sum())"),
        ("1 +", "#program-error", "SyntaxError"),
        ("np.zeros(2)[5]", "#program-error", "line 2"),
        (f"assert {ON_NUMPY}", "#program-error", "On the GPU, but not on NumPy"),
    ],
)
def test_scripts_as_people_write_them(page, source, part, text):
    run(page, IMPORT + source)
    says(page, part, text)


def test_the_profile_stands_beside_the_lines(page):
    run(page, IMPORT + "x = np.arange(9)\n\nn = int(x.sum())\nprint(n)")
    line = page.locator(".pce-line").nth(3)
    expect(line).to_have_attribute("data-counts", re.compile("1 wait"))
    page.get_by_text("The whole profile").click()
    expect(page.locator("#profile-rows")).to_contain_text("n = int(x.sum())")
    assert not cut_off(page, "#profile")
    text_of(page).press("x")
    expect(page.locator("[data-time]")).to_have_count(0)


def test_an_endless_program_can_be_stopped(page):
    text_of(page).fill("while True: pass")
    press(page, "Run")
    with page.expect_worker():
        press(page, "Stop")
    run(page, IMPORT + "np.arange(3)")
    says(page, "#verdict", "identical")
