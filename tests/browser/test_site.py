"""The site's pages, as a visitor uses them."""

import json

from playwright.sync_api import expect

expect.set_options(timeout=120_000)


def test_the_tutorial_notebook(new_page, site_url):
    page = new_page(site_url)
    page.get_by_role("link", name="Notebook", exact=True).click()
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
