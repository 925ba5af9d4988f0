"""The site's pages, as a visitor uses them."""

import json

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=120_000)


def marks(page):
    return page.eval_on_selector_all("#picture .link", "(all) => all.map((g) => g.classList[1])")


def test_the_playground(new_page, site_url):
    page = new_page(site_url, permissions=["clipboard-read", "clipboard-write"])
    result, error = page.locator("#result"), page.locator("#error")
    expect(page.locator("#loading")).to_be_visible()
    expect(result).to_contain_text("[  0., 100.,   0.,   0.,  20.,   0.,  50.]")
    assert marks(page) == ["duplicate", "single", "duplicate", "bad", "single", "duplicate"]
    assert "@compute" in page.locator("#wgsl").text_content()

    page.get_by_label("reduction").focus()
    page.keyboard.press("ArrowDown")
    expect(result).to_contain_text("60.")
    assert marks(page)[0] == "overwritten"
    page.get_by_label("out_of_bounds").select_option("raise")
    expect(error).to_have_text("IndexError: index 9 is out of bounds for axis 0 with size 7")
    assert "bad" in marks(page)
    page.get_by_label("out_of_bounds").select_option("ignore")

    for text, message in [
        ("<img src=x onerror=alert(1)>", "data is '<img src=x"),
        ("__import__('os')", "expected a number or a list"),
        ("[" + "0," * 300 + "]", "at most 200 elements"),
        ("[[1], [2, 3]]", "ValueError"),
    ]:
        page.get_by_label("data").fill(text)
        expect(error).to_contain_text(message)
    assert not page.locator("img").count()

    for op, expected, links in [
        ("scatter_elements", "[30., 40.,  6.]", "duplicate duplicate single single"),
        ("scatter", "[30., 40.,  6.]", "overwritten single duplicate single"),
        ("tensor_scatter", "[40.,  5., 30.]", "single single single single"),
        ("gather_nd", "[4., 3., 4., 0.]", "duplicate single duplicate bad"),
        ("gather_elements", "[5., 5.]", "single single duplicate duplicate"),
        ("gather", "[4., 5., 6.]", "duplicate " * 3 + "single " * 3 + "duplicate " * 3),
    ]:
        page.get_by_label("operator").select_option(op)
        expect(page.locator("#python")).to_contain_text(f"ps.{op}(")
        expect(result).to_contain_text(expected)
        assert marks(page) == links.split()

    page.get_by_label("dtype").select_option("float16")
    page.get_by_label("data").fill("[nan, 0.5]")
    page.get_by_role("button", name="Copy a link").click()
    link = page.evaluate("navigator.clipboard.readText()")
    phone = new_page(link, viewport={"width": 360, "height": 700}, color_scheme="dark")
    expect(phone.locator("#result")).to_have_text("array([0.5, nan, 0.5], dtype=float16)")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    expect(phone.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")


def test_the_showcase_and_the_fixture_button(new_page, site_url):
    page = new_page(site_url + "index.html", reduced_motion="reduce")
    expect(page.locator("#showcase-note")).to_contain_text("counts equal")
    expect(page.locator("#numpy-time")).to_contain_text("ms")
    canvas = page.locator("#density")
    still = canvas.screenshot()
    assert len(still) > 50_000, "a blank canvas compresses to far less"
    page.get_by_role("button", name="Play").click()
    assert any(canvas.screenshot() != still for _ in range(100))
    page.get_by_role("button", name="Pause").click()

    page.get_by_role("button", name="Run the fixtures").click()
    expect(page.locator("#report")).to_contain_text("passed, 0 failed")
    expect(page.get_by_role("button", name="Copy the report")).to_be_visible()


@pytest.mark.parametrize("name", ["index.html"])
def test_pages_explain_a_missing_gpu(new_page, site_url, plain_browser, name):
    page = new_page(site_url + name, plain_browser)
    expect(page.locator("#unavailable")).to_contain_text("offers no adapter. Turn on")
    expect(page.locator("#all button").first).to_be_disabled()


def test_the_tutorial_notebook(new_page, site_url):
    page = new_page(site_url)
    page.get_by_role("link", name="Notebook").click()
    expect(page.get_by_text("Python (Pyodide) | Idle")).to_be_visible()
    cells = page.evaluate(
        """async () => {
          await jupyterapp.commands.execute("notebook:run-all-cells");
          return jupyterapp.shell.currentWidget.model.toJSON().cells;
        }"""
    )
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = json.dumps([cell["outputs"] for cell in code])
    assert '"error"' not in outputs
    assert all(cell["execution_count"] for cell in code)
    for expected in (
        "array([ 0., 40.,  0., 20.])",
        "<table>",
        "WGSL of accumulate",
        "PageRank matches NumPy",
        "embedding bag matches NumPy",
        "histogram matches NumPy",
    ):
        assert expected in outputs
