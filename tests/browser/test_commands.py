"""The command line and the pytest plugin, from a wheel installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from suites import OWN, ROOT

from pyweb_scatter.testing.manifest import manifest

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None, env=None):
    env = ENVIRONMENT | (env or {})
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, requirement):
    """A new environment, and the folder of its programs."""
    succeed(sys.executable, "-m", "venv", "--without-pip", folder)
    programs = Path(sysconfig.get_path("scripts", vars={"base": folder}))
    succeed(sys.executable, "-m", "pip", "--python", programs / "python", "install", requirement)
    return programs


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted changes count."""
    folder = tmp_path_factory.mktemp("repository")
    unwanted = shutil.ignore_patterns(".*", "build", "dist", "node_modules", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=unwanted, dirs_exist_ok=True)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for command in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Test")):
        succeed("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    return next(folder.glob("*-py3-none-any.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("environment"), f"{wheel}[host]")


@pytest.fixture
def cli(programs, tmp_path):
    return lambda *words, **env: run(programs / "pyweb-scatter", *words, cwd=tmp_path, env=env)


def test_the_wheel_carries_what_a_browser_needs(wheel, cli):
    names = {name.removeprefix("pyweb_scatter/") for name in zipfile.ZipFile(wheel).namelist()}
    assert {"py.typed", "js_bridge/bridge.js", "shaders/merge.wgsl.jinja"} <= names
    assert json.loads(cli("kernels").stdout) == manifest()


def test_install_from_a_git_url(repository, tmp_path):
    programs = install(tmp_path / "env", f"pyweb-scatter[host] @ git+{repository.as_uri()}")
    report = succeed(programs / "pyweb-scatter", "doctor", cwd=tmp_path)
    assert "adapter: " in report
    assert "test scatter: correct" in report


def test_doctor_says_what_to_fix(cli):
    done = cli("doctor", PYWEB_SCATTER_BROWSER="no-such-browser")
    assert done.returncode == 1
    assert "to fix: PYWEB_SCATTER_BROWSER is 'no-such-browser'" in done.stdout


def test_check(cli, tmp_path):
    right, _, *others = json.loads((OWN / "scatter_nd.json").read_text())["cases"]
    wrong = json.loads(json.dumps(right)) | {"name": "add_repeated <größe>"}
    wrong["outputs"]["output"]["data"]["values"][2] = 0
    text = json.dumps({"cases": [right, wrong, *others]}, indent=1, ensure_ascii=False)
    (tmp_path / "my cases.json").write_text(text, "utf-8-sig", newline="\r\n")

    done = cli(
        "check", "my cases.json", "--op", "ScatterND", "-k", "add_rep", "--junit", "out/j.xml"
    )
    assert done.returncode == 1
    assert "[1/2] my cases.json add_repeated_points ok" in done.stdout
    assert "element [2] is 43.0; expected 0.0" in done.stdout
    assert done.stdout.endswith("1 passed, 1 failed\n")
    failed = ElementTree.parse(tmp_path / "out/j.xml").findall("testcase[failure]")
    assert [case.get("name") for case in failed] == ["add_repeated <größe>"]

    for arguments, message in [
        (["my cases.json"], "case 'add_repeated_points': op is missing"),
        (["my cases.json", "--op", "ScatterND", "-k", "nothing"], "no case has 'nothing'"),
        (["absent.json"], "absent.json"),
    ]:
        done = cli("check", *arguments)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert message in done.stderr


def test_run(cli, tmp_path):
    (tmp_path / "helper.py").write_text("VALUES = [5, 6]")
    (tmp_path / "main.py").write_text(
        "import sys, helper, pyweb_scatter as ps\n"
        "print(await ps.gather(helper.VALUES, int(sys.argv[1])).numpy(), 'é')\n"
        "sys.exit(7)\n",
        "utf-8",
    )
    done = cli("run", "main.py", "-1")
    assert (done.returncode, done.stdout) == (7, "6 é\n")
    done = cli("run", "main.py", "2")
    assert done.returncode == 1
    assert 'File "main.py", line 2' in done.stderr
    assert done.stderr.endswith("IndexError: index 2 is out of bounds for axis 0 with size 2\n")


def test_bench(cli, tmp_path):
    done = cli("bench", "--preset", "tiny", "-k", "put_rows_unique", "--json", "report.json")
    assert done.returncode == 0, done.stderr
    assert "| put_rows_unique |" in done.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["kernels"] == manifest()["digest"]
    results = report["workloads"][0]["results"]
    assert {
        results[who]["status"] for who in ("ours", "numpy", "ort-jsep", "ort-webgpu", "tfjs")
    } == {"ok"}


def test_serve_gives_only_the_site_and_only_to_loopback(programs, tmp_path):
    (tmp_path / "secret.txt").write_text("not part of the site")
    command = [programs / "pyweb-scatter", "serve", "--port", "0"]
    options = {"cwd": tmp_path, "env": ENVIRONMENT | {"TMPDIR": str(tmp_path)}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Serving"))
            address = urlsplit(line.split()[1])

            def status(path, **headers):
                connection = HTTPConnection(address.netloc)
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

            assert address.hostname == "127.0.0.1"
            assert status("/") == status("/pyodide/pyodide.mjs") == status("/notebook/lab/") == 200
            assert status("/secret.txt") == status("/../secret.txt") == status("/js/") == 404
            assert status("/", Host="elsewhere.test") == 403
        finally:
            server.terminate()


def test_site_refuses_a_folder_with_other_files(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "holds other files" in cli("site", ".").stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"


USER_TESTS = """
import pytest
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

def test_after_it():
    assert ps.info()["adapter"]
"""
USER_DESKTOP_TESTS = """
import asyncio
from playwright.sync_api import sync_playwright

def test_their_own_event_loops_still_work(webgpu):
    assert asyncio.run(asyncio.sleep(0, 7)) == webgpu.call(abs, -7)
    with sync_playwright() as playwright:
        assert playwright.chromium.name == "chromium"
"""


def test_a_users_own_tests(programs, tmp_path):
    (tmp_path / "test_mine.py").write_text(USER_TESTS)
    (tmp_path / "test_other.py").write_text(USER_DESKTOP_TESTS)
    output = run(programs / "pytest", cwd=tmp_path).stdout
    assert "2 failed, 3 passed" in output
    assert "assert [6] == [5]" in output
    assert 'test_mine.py", line 10, in test_gather' in output
    assert "took more than 1 s" in output
    assert "WebGPU adapter: " in output
