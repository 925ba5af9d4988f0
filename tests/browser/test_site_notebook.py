"""The site's JupyterLite, and its tutorial."""

import json

from playwright.sync_api import expect
from visiting import PHONE


def test_the_tutorial_on_a_dark_phone(new_page, site_url):
    page = new_page(site_url, viewport=PHONE, color_scheme="dark")
    install = page.inner_text("#install")
    page.get_by_role("link", name="Notebook", exact=True).click()
    assert page.url.startswith(site_url + "notebook/lab/index.html")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    assert page.locator(".jp-NotebookPanel").bounding_box()["width"] > 350
    cells = page.evaluate(
        """async (install) => {
          const { model } = jupyterapp.shell.currentWidget;
          const [cell] = [...model.cells].filter((each) => each.type === "code");
          cell.sharedModel.setSource(`${install}\\n${cell.sharedModel.getSource()}`);
          await jupyterapp.commands.execute("notebook:run-all-cells");
          return model.toJSON().cells;
        }""",
        install,  # The front page's line goes before the tutorial's own.
    )
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    outputs = json.dumps([cell["outputs"] for cell in code])
    assert '"error"' not in outputs
    assert all(cell["execution_count"] for cell in code)
    assert outputs.index("is_software") < outputs.index("maxBufferSize")
    assert outputs.count("image/png") == 3
    for expected in ("array([ 0., 40.,  0., 20.])", "WGSL of"):
        assert expected in outputs
    for part in ("histogram", "softmax", "argmax", "PageRank", "embedding bag"):
        assert f"{part} matches NumPy" in outputs
    page.get_by_role("navigation", name="Site").get_by_text("pyweb-scatter").click()
    expect(page.locator("#speed-up")).to_be_visible()
