"""The playground, as a visitor uses it."""

import numpy as np
import pytest
from playwright.sync_api import expect
from test_docs import run_examples
from visiting import CLIPBOARD, DESKTOP, PHONE, copied, cut_off, lose_the_gpu

pytestmark = pytest.mark.xdist_group("playground")  # They share a page.


@pytest.fixture(scope="module")
def loaded(new_shared_page, site_url):
    page = new_shared_page(site_url + "playground.html", permissions=CLIPBOARD)
    expect(page.locator("#loading")).to_be_visible()
    return page


@pytest.fixture
def page(loaded):
    """With the first example showing."""
    loaded.set_viewport_size(DESKTOP)
    loaded.evaluate("location.hash = ''")
    expect(loaded.locator("#result")).to_contain_text("[ 0., 40.,  0., 20.,  0.]")
    return loaded


def marks(page):
    return page.eval_on_selector_all(".link", "(all) => all.map((each) => each.classList[1])")


def drawn(page, name, cells=".cell"):
    figure = page.locator("figure").filter(has=page.get_by_text(name, exact=True))
    return figure.locator(cells).evaluate_all("(all) => all.map((cell) => cell.lastChild.data)")


def fill(page, **fields):
    for name, text in fields.items():
        field = page.locator(f"[name={name}]")
        field.select_option(text) if field.locator("option").count() else field.fill(text)


def test_the_first_example(page):
    assert marks(page) == ["duplicate", "single", "duplicate"]
    assert drawn(page, "data") == ["0"] * 5
    assert drawn(page, "indices") == ["1", "3", "1"]
    assert "@compute" in page.locator("#wgsl").text_content()
    page.locator(".flow .duplicate").last.hover()
    assert drawn(page, "updates", ".followed") == ["10", "30"]
    assert drawn(page, "indices", ".followed") == ["1", "1"]

    fill(page, reduction="none", indices="[[1], [9], [1]]", out_of_bounds="raise")
    message = "IndexError: index 9 is out of bounds for axis 0 with size 5"
    expect(page.locator("#error")).to_have_text(message)
    assert marks(page) == ["overwritten", "bad", "duplicate"]
    fill(page, indices="[[0], [-1], [2]]", out_of_bounds="drop")
    expect(page.locator("#result")).to_contain_text("[10.,  0., 30.,  0.,  0.]")
    assert marks(page) == ["single", "bad", "single"]


@pytest.mark.parametrize(
    ("op", "result", "links", "last_index"),
    [
        ("scatter_elements", "[30., 40.,  6.]", "duplicate duplicate single single", ["1"]),
        ("scatter", "[30., 40.,  6.]", "overwritten single duplicate single", ["1"]),
        ("tensor_scatter", "[40.,  5., 30.]", "single single single single", ["2"]),
        ("gather_nd", "[4., 3., 4.]", "duplicate single duplicate", ["1", "0"]),
        ("gather_elements", "[5., 5.]", "single single duplicate duplicate", ["1"]),
        ("gather", "[40., 10., 40.]", "duplicate single duplicate", ["3"]),
    ],
)
def test_each_operator(page, op, result, links, last_index):
    about = page.inner_text("#about")
    fill(page, op=op)
    expect(page.locator("#python")).to_contain_text(f"ps.{op}(")
    expect(page.locator("#result")).to_contain_text(result)
    assert marks(page) == links.split()
    assert page.inner_text("#about") not in ("", about)
    page.locator(".flow figure").nth(int("gather" in op)).locator(".cell").last.hover()
    indices = "write_indices" if op == "tensor_scatter" else "indices"
    assert drawn(page, indices, ".followed") == last_index


def test_pasted_arrays_are_read_and_kept(page):
    fill(page, data="array([10001., 10004., nan], dtype=float64)", updates="[7 8]")
    fill(page, op="gather", indices="[1 0 2]")
    expect(page.locator("#result")).to_have_text("array([10004., 10001.,    nan])")
    assert drawn(page, "result") == ["10004", "10001", "nan"]
    fill(page, op="scatter")
    expect(page.get_by_label("updates")).to_have_value("[7 8]")
    page.get_by_role("button", name="Load the example").click()
    expect(page.locator("#result")).to_contain_text("[30., 40.,  6.]")


def test_errors_name_a_field_on_the_page(page):
    error = page.locator("#error")
    for text, message in [
        ("<img src=x>", "data is '<img src=x>'"),
        ("[" + "0," * 300 + "]", "data has 300 elements; the playground draws at most 200"),
        ("[[1], [2, 3]]", "data has rows of different lengths"),
        ("[1j]", "data does not fit dtype float32"),
    ]:
        fill(page, data=text)
        expect(error).to_contain_text(message)
    assert not page.locator("main img").count()
    fill(page, op="tensor_scatter", data="[[1, 2], [3, 4]]", indices="[0, 0, 0]")
    expect(error).to_contain_text("write_indices")
    expect(page.get_by_label("write_indices")).to_have_value("[0, 0, 0]")
    expect(page.get_by_label("past_cache")).to_have_value("[[1, 2], [3, 4]]")


def test_the_python_runs_as_copied(page, webgpu):
    fill(page, data="[np.nan, 1, 2, -inf]")
    expect(page.locator("#result")).to_contain_text("nan")
    source = copied(page, page.get_by_role("button", name="Copy", exact=True))
    check = f"assert repr(await result.numpy()) == {page.inner_text('#result')!r}"
    webgpu.call(run_examples, f"```python\n{source}\n{check}\n```")


def test_a_link_opens_whole_or_says_that_it_is_cut(page):
    fill(page, op="gather", dtype="float16", data="[nan, 0.5]", indices="[1, 0]")
    link = copied(page, page.get_by_role("button", name="Copy a link"))
    for length in range(link.index("#") + 2, len(link), 7):
        page.goto(link[:length])
        expect(page.locator("#link-note")).to_contain_text("cut short")
    page.goto(link)
    expect(page.locator("#link-note")).to_be_hidden()
    expect(page.locator("#result")).to_have_text("array([0.5, nan], dtype=float16)")


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_nothing_is_cut_off(page, screen):
    page.set_viewport_size(screen)
    assert not cut_off(page, "#picture, .cell, pre")
    fill(page, op="gather", data=str(np.arange(24).reshape(2, 3, 4)), indices="[1, 0]")
    expect(page.locator("#result")).to_contain_text("[[[12., 13., 14., 15.]")
    assert not cut_off(page, "#picture, .cell, pre")
    first, below = (page.locator(".flow .cell").nth(k).bounding_box() for k in (0, 4))
    assert first["x"] == below["x"] and first["y"] < below["y"]


def test_it_recovers_from_a_lost_gpu(page):
    lose_the_gpu(page)
    fill(page, updates="[1, 2, 3]")
    expect(page.locator("#result")).to_contain_text("[0., 4., 0., 2., 0.]")
    expect(page.locator("#error")).to_be_hidden()
