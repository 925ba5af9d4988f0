"""The site's JupyterLite on a dark phone: its tutorials, pictures in cells, and widgets."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect
from visiting import PHONE, pixels_of

pytestmark = pytest.mark.xdist_group("notebook")  # They share a page.

IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
WIDGET_STARTS_WITH_RED = """(level) => {
  const picture = document.querySelector("img.widget-image");
  if (!picture?.naturalWidth) return false;
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, 1, 1).data[0] === level;
}"""


@pytest.fixture(scope="module")
def page(new_shared_page, site_url):
    """The tutorial, by way of the front page. Its line for installing runs first."""
    page = new_shared_page(site_url, viewport=PHONE, color_scheme="dark", reduced_motion="reduce")
    install = page.inner_text("#install")
    page.get_by_role("link", name="Notebook", exact=True).click()
    page.wait_for_function(IDLE)
    page.evaluate("() => { window.tutorial = jupyterapp.shell.currentWidget.model.toJSON(); }")
    run(page, install, "%pip install ipywidgets", "import numpy as np, pyweb_scatter as ps")
    return page


def start(page, *sources):
    """Makes these the notebook's cells, and starts to run them."""
    page.evaluate(
        """(sources) => {
          const { sharedModel } = jupyterapp.shell.currentWidget.model;
          const old = sharedModel.cells.length;
          sharedModel.insertCells(old, sources.map((source) => ({ cell_type: "code", source })));
          sharedModel.deleteCellRange(0, old);
          window.running = jupyterapp.commands.execute("notebook:run-all-cells");
        }""",
        list(sources),
    )


def finish(page):
    """The outputs of all cells, as they would be saved."""
    cells = page.evaluate(
        "async () => (await running, jupyterapp.shell.currentWidget.model.toJSON().cells)"
    )
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert not [each for each in outputs if "ename" in each or each.get("name") == "stderr"]
    assert all(cell["execution_count"] for cell in cells)
    return outputs


def run(page, *sources):
    start(page, *sources)
    return finish(page)


def code_of(notebook):
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def pictures(page):
    return page.locator(".jp-OutputArea img")


def test_it_fits_a_dark_phone(page):
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    assert page.locator(".jp-NotebookPanel").bounding_box()["width"] > 350
    expect(page.get_by_role("navigation", name="Site")).to_contain_text("pyweb-scatter")


def test_a_loop_is_stopped_and_the_last_picture_is_saved(page):
    start(
        page,
        "x = np.arange(6, dtype='f4').reshape(2, 3) * 40\n"
        "canvas = ps.imshow(x * 0, 'gray', vmin=0, vmax=256)\n"
        "while await canvas.frame():\n"
        "    canvas.draw(x)\n"
        "canvas.draw(x + 1)\n"
        "print('stopped')",
    )
    page.frame_locator("iframe[title=Stop]").get_by_role("button").click()
    finish(page)
    expect(page.locator("iframe[title=Stop]")).to_have_count(0)
    expected = np.kron(np.arange(6).reshape(2, 3) * 40 + 1, np.ones((128, 128)))
    assert any((pixels_of(pictures(page))[..., 0] == expected).all() for _ in range(100))
    (saved,) = [each["data"] for each in finish(page) if "image/png" in each.get("data", {})]
    assert saved["image/png"].strip() in pictures(page).get_attribute("src")


def test_a_callback_can_wait_under_interact(page):
    run(
        page,
        "from ipywidgets import interact\n"
        "x = ps.asarray(np.ones((2, 3), 'f4'))\n"
        "@interact(k=(1, 9))\n"
        "@ps.callback\n"
        "def show(k=5):\n"
        "    print('sum', float((x * k).sum()))\n"
        "    ps.imshow(x * k, 'gray', vmin=0, vmax=256)\n"
        "    assert k < 7, 'too far'",
    )
    output, slider = page.locator(".jp-OutputArea").first, page.get_by_role("slider")
    expect(output).to_contain_text("sum 30.0")
    slider.press("ArrowRight")
    expect(output).to_contain_text("sum 36.0")
    expect(output).not_to_contain_text("sum 30.0")
    assert (pixels_of(pictures(page))[..., 0] == 6).all()
    slider.press("ArrowRight")
    expect(output).to_contain_text("AssertionError: too far")


def test_a_plain_callback_can_draw_and_is_told_how_to_wait(page):
    run(
        page,
        "from ipywidgets import interact\n"
        "x = ps.asarray(np.ones((2, 3), 'f4'))\n"
        "@interact(k=(1, 9))\n"
        "def show(k=5):\n"
        "    ps.imshow(x * k, 'gray', vmin=0, vmax=256)\n"
        "    float(x.sum())",
    )
    picture = page.locator("img.widget-image")
    expect(pictures(page)).to_be_visible()
    page.get_by_role("slider").press("ArrowRight")
    page.wait_for_function(WIDGET_STARTS_WITH_RED, arg=6)
    assert (pixels_of(picture)[..., 0] == 6).all()
    expect(page.locator(".jp-OutputArea").first).to_contain_text("Put `@pyweb_scatter.callback`")
    expect(page.locator(".jp-OutputArea").first).not_to_contain_text("await")


def test_the_tutorial(page):
    code = code_of(page.evaluate("tutorial"))
    smaller = [cell.replace("384, 400", "96, 3").replace("range(16)", "[0]") for cell in code]
    assert smaller != code
    outputs = json.dumps(run(page, *smaller))
    assert outputs.count("image/png") == 2
    for expected in ("match NumPy's", "float(v.mean()))</td>", "Without waiting"):
        assert expected in outputs
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(Infinity)")
    expect(page.locator(".jp-OutputArea").get_by_text("of the dish.")).to_be_attached()


@pytest.mark.slow
def test_the_tutorial_on_indexing(page, site_folder):
    notebook = json.loads((site_folder / "notebook/files/tutorial.ipynb").read_text("utf-8"))
    outputs = json.dumps(run(page, *code_of(notebook)))
    assert outputs.index("is_software") < outputs.index("maxBufferSize")
    assert outputs.count("image/png") == 3
    for expected in ("array([ 0., 40.,  0., 20.])", "WGSL"):
        assert expected in outputs
    for part in ("histogram", "softmax", "argmax", "PageRank", "embedding bag"):
        assert f"{part} matches NumPy" in outputs
