"""The pytest plugin in users' projects, from a wheel installed outside the checkout."""

import os
import shlex
import shutil
from xml.etree import ElementTree

import pytest
import yaml
from installed import pip, run, succeed, write_files
from suites import ROOT

pytestmark = pytest.mark.xdist_group("installed")

PROJECT = {
    "pytest.ini": "[pytest]\nasyncio_mode = auto\npythonpath = src\nwebgpu_files = **/*.txt\n",
    "src/mine/__init__.py": "LIMIT = 1\nSETTINGS = {'mode': 'real', 'old': 0}\n",
    "src/mine/late.py": "VALUE = 3",
    "src/mine/words.txt": "package data",
    "src/unimported.py": "VALUE = 4",
    "data/table.txt": "data",
    "data/unlisted.csv": "",
    "tests/test_desktop.py": """
import asyncio
from playwright.sync_api import sync_playwright

async def test_their_async_tests_stay_here():
    import sys
    assert sys.platform != "emscripten"

def test_their_own_event_loops_still_work(webgpu):
    assert asyncio.run(asyncio.sleep(0, 7)) == webgpu.call(abs, -7)
    with sync_playwright() as playwright:
        assert playwright.chromium.name == "chromium"
""",
    "tests/test_browser.py": """
import importlib.resources, os, sys, threading, warnings
from pathlib import Path
import pytest, mine
from unittest import mock
import pyweb_scatter as ps

pytestmark = pytest.mark.webgpu

@pytest.mark.parametrize("index", [0, 1])
async def test_gather(index):
    got = await ps.gather([5, 6], [index]).numpy()
    assert got.tolist() == [5]

@pytest.mark.webgpu(timeout=1)
def test_endless():
    while True:
        pass

@pytest.fixture
def anyio_backend():
    return "asyncio"

@pytest.mark.anyio
async def test_anyio():
    assert sys.platform == "emscripten"

class TestClass:
    async def test_method(self):
        assert sys.platform == "emscripten"

def test_late_imports():
    import mine.late, unimported
    assert (mine.late.VALUE, unimported.VALUE) == (3, 4)

def test_files():
    assert Path("data/table.txt").read_text() == "data"
    assert (Path(__file__).parents[1] / "data/table.txt").read_text() == "data"
    assert (importlib.resources.files("mine") / "words.txt").read_text() == "package data"

def test_unlisted_file():
    open("data/unlisted.csv")

def test_unlisted_package():
    import anyio

@pytest.fixture
def question(tmp_path):
    (tmp_path / "question").write_text("6 * 7")
    yield tmp_path / "question"
    assert (tmp_path / "answer").read_text() == "42"

def test_tmp_path(question, tmp_path):
    (tmp_path / "answer").write_text(str(eval(question.read_text())))

@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    (path := tmp_path_factory.mktemp("once") / "file").write_text("once")
    return {"path": path}

def test_tmp_path_factory(made_once):
    assert made_once["path"].read_text() == "once"

@pytest.fixture
def patched(monkeypatch, tmp_path):
    monkeypatch.setattr(mine, "LIMIT", 2)
    monkeypatch.setitem(mine.SETTINGS, "mode", "fake")
    monkeypatch.delitem(mine.SETTINGS, "old")
    monkeypatch.setenv("MINE", "set")
    monkeypatch.setattr("anyio.sleep", None)  # The browser has no anyio.
    (tmp_path / "here").touch()
    monkeypatch.chdir(tmp_path)

def test_patches(patched, monkeypatch):
    assert (mine.LIMIT, mine.SETTINGS, os.environ["MINE"]) == (2, {"mode": "fake"}, "set")
    assert os.listdir() == ["here"]
    monkeypatch.setattr(mine, "EXTRA", 0, raising=False)

@pytest.fixture
def mocked():
    with mock.patch("mine.SETTINGS", None):
        pass
    started = mock.patch.multiple(mine, EXTRA=7, create=True)
    started.start()
    with mock.patch("mine.LIMIT", 3), mock.patch.dict(os.environ, MINE="mocked"):
        with mock.patch.dict("mine.SETTINGS"), pytest.MonkeyPatch.context() as own:
            del mine.SETTINGS["old"]
            own.setattr("mine.OWN", 8, raising=False)
            yield
    started.stop()

def test_mocks(mocked):
    assert (mine.LIMIT, mine.SETTINGS, os.environ["MINE"]) == (3, {"mode": "real"}, "mocked")
    assert (mine.EXTRA, mine.OWN) == (7, 8)

@pytest.fixture(scope="class")
def for_all():
    with mock.patch.object(mine, "LIMIT", 4):
        yield

@pytest.mark.usefixtures("for_all")
class TestWiderScope:
    @pytest.mark.parametrize("turn", [1, 2])
    def test_each_test_has_the_patch(self, turn):
        assert mine.LIMIT == 4

@pytest.fixture
def faked():
    with mock.patch("mine.LIMIT", return_value=0):
        yield

@pytest.fixture
def outer(request):
    request.getfixturevalue("faked")

def test_a_mock_that_cannot_travel(outer):
    pass

@pytest.fixture(scope="class")
def lingering():
    with mock.patch("mine.LIMIT"):
        yield

class TestAnotherTestsMock:
    def test_that_uses_it(self, lingering):
        pass

    def test_that_does_not(self):
        assert mine.LIMIT == 1

def test_patches_are_undone():
    assert (mine.LIMIT, mine.SETTINGS) == (1, {"mode": "real", "old": 0})
    assert not hasattr(mine, "EXTRA") and "MINE" not in os.environ and Path("data").exists()

@pytest.fixture
def stubbed(monkeypatch):
    monkeypatch.setattr(mine, "LIMIT", lambda: 0)

def test_a_patch_that_cannot_travel(stubbed):
    pass

def test_capsys(capsys, recwarn):
    print("heard")
    with capsys.disabled():
        print("unheard")
    warnings.warn("careful")
    assert capsys.readouterr().out == "heard\\n"
    assert str(recwarn.pop().message) == "careful"

def test_caplog(tmp_path, caplog):
    pass

@pytest.fixture
def lock():
    return threading.Lock()

def test_lock(tmp_path, lock):
    pass

@pytest.mark.parametrize("cache", [1])
def test_a_parameter_named_like_a_fixture(cache):
    assert cache == 1

def test_skip():
    pytest.skip("not today")
""",
}
OUTCOMES = {
    "test_gather[1]": ["assert [6] == [5]", 'test_browser.py", line 13, in test_gather'],
    "test_endless": ["took more than 1 s"],
    "test_unlisted_file": ["FileNotFoundError", "webgpu_files"],
    "test_unlisted_package": ["No module named 'anyio'", "webgpu_packages"],
    "test_a_patch_that_cannot_travel": ["fixture 'stubbed'", "'LIMIT' of mine", "inside the test"],
    "test_a_mock_that_cannot_travel": ["fixture 'faked'", "'LIMIT' of mine does not pickle"],
    "test_that_uses_it": ["fixture 'lingering'"],
    "test_caplog": ["the fixture 'caplog' cannot reach the browser. Use"],
    "test_lock": ["argument 'lock' must pickle"],
    "test_skip": ["not today"],
}
"""What is said of each test that does not pass."""


@pytest.mark.parametrize(
    ("older", "import_mode"),
    [([], "importlib"), (["pytest==8.0.0", "pytest-asyncio==0.23.5"], "prepend")],
    ids=["newest", "oldest"],
)
def test_a_users_own_tests(programs, tmp_path, older, import_mode):
    write_files(tmp_path / "my project", PROJECT)
    if older:
        pip("install", "--no-compile", "--target", tmp_path / "older", *older)
    command = [programs / "python", "-P", "-m", "pytest", "--junitxml=../report.xml"]
    command.append(f"--import-mode={import_mode}")
    done = run(*command, cwd=tmp_path / "my project", env={"PYTHONPATH": str(tmp_path / "older")})
    assert "9 failed, 17 passed, 1 skipped" in done.stdout, done.stdout + done.stderr
    assert "WebGPU adapter: " in done.stdout
    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    said = {case.get("name"): "".join(case.itertext()) for case in cases if len(case)}
    assert said.keys() == OUTCOMES.keys()
    for name, phrases in OUTCOMES.items():
        assert all(phrase in said[name] for phrase in phrases), said[name]


SUITE = {
    "pytest.ini": "[pytest]\naddopts = --strict-markers --answer 42\nwebgpu_files = ../more.txt\n",
    "conftest.py": """
import js, os, pytest  # Only a browser has js.
import toolz

def pytest_addoption(parser):
    parser.addoption("--answer", type=int)
    parser.addoption("--word")

@pytest.fixture
def number(request):
    return lambda: request.config.getoption("answer") + int(os.environ["OFFSET"])
""",
    "data/size.txt": "3",
    "env/pyvenv.cfg": "",
    "../more.txt": "more",
    "test_theirs.py": """
from pathlib import Path
import pytest
import pyweb_scatter.numpy as np

@pytest.mark.parametrize("size", [int(Path("data/size.txt").read_text()), 0])
def test_unmarked(number, size, caplog):
    assert int(np.arange(size).sum()) + number() == 46

def test_files(pytestconfig):
    assert Path("../more.txt").exists() and not Path("env").exists()
    Path("out/word.txt").write_text(pytestconfig.getoption("word"))
    Path("stray.txt").touch()

@pytest.mark.webgpu
async def test_async():
    assert (await np.arange(2).numpy()).tolist() == [0, 2]
""",
}


def test_a_whole_suite_in_the_browser(programs, tmp_path):
    write_files(suite := tmp_path / "their suite", SUITE)
    ours = ["--webgpu-all", "--webgpu-with", "toolz==1.0.0", "--webgpu-output", "out"]
    theirs = ["--word", "größe", "--junitxml=report.xml"]
    done = run(programs / "pytest", *ours, *theirs, cwd=suite, env={"OFFSET": "1"})
    assert done.returncode == 1
    assert "2 failed, 2 passed" in done.stdout, done.stdout + done.stderr
    assert "assert [0, 1] == [0, 2]" in done.stdout
    failed = ElementTree.parse(suite / "report.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["test_unmarked[0]", "test_async"]
    assert (suite / "out/word.txt").read_text("utf-8") == "größe"
    written = set(os.listdir(suite)) - {name.split("/")[0] for name in SUITE}
    assert written == {"out", "report.xml"}


def test_a_root_that_is_too_large_for_the_browser(programs, tmp_path):
    write_files(tmp_path, {"test_it.py": "", "film.mp4": ""})
    os.truncate(tmp_path / "film.mp4", 2**30 + 1)
    done = run(programs / "pytest", "--webgpu-all", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (pytest.ExitCode.USAGE_ERROR, "")
    assert f"pytest's root, {tmp_path}, holds more than 1,073,741,824 bytes" in done.stderr


@pytest.mark.slow
def test_the_example_projects_workflow(programs, wheel, tmp_path):
    project = shutil.copytree(ROOT / "examples" / "rainfall", tmp_path / "rainfall")
    (project / "wheels").mkdir()
    shutil.copy(wheel, project / "wheels")
    workflow = yaml.safe_load((project / ".github/workflows/test.yml").read_text())
    commands = [step["run"] for step in workflow["jobs"]["test"]["steps"] if "run" in step]
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    said = "".join(succeed(*shlex.split(command), cwd=project, env=env) for command in commands)
    assert " 3 passed" in said
    report = (project / "results/week.json").read_text()
    assert report == '{"coast": 4.0, "hills": 15.25, "plain": 0.0}'
