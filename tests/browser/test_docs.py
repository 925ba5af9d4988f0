"""The examples in the docs and docstrings are true, and their links lead somewhere."""

import ast
import inspect
import re

import pytest
from suites import ROOT

import pyweb_scatter as ps
from pyweb_scatter.testing import fixtures
from pyweb_scatter.testing.checking import check


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        metafunc.parametrize("page", pages, ids=lambda page: page.name)


async def run_examples(text):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        if running := eval(compile(code, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
            await running
    for name, value in names.items():
        if name.startswith("test_"):
            await value()
    for content in re.findall(r"```json\n(.*?)```", text, re.S):
        for case in fixtures.parse(content):
            assert await check(case) is None


def test_page(webgpu, page):
    text = page.read_text("utf-8")
    webgpu.call(run_examples, text)
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.webgpu
async def test_docstrings():
    functions = [ps.Edges.reduce, *(getattr(ps, name) for name in ps.__all__)]
    text = "\n".join(inspect.getdoc(function) or "" for function in functions)
    examples = re.findall(r"Example:\n +(.*)  # (.*)", text)
    assert len(examples) == text.count("Example:") > 10
    for call, expected in examples:
        got = await eval(call, {name: getattr(ps, name) for name in ps.__all__}).numpy()
        assert got.tolist() == ast.literal_eval(expected), call
