"""The command line, from a wheel installed outside the checkout."""

import json
import os
import signal
import subprocess
import zipfile
from http.client import HTTPConnection
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from installed import environment, run, write_files
from suites import OWN

from pyweb_scatter.host import settings
from pyweb_scatter.host.wheels import write_wheel
from pyweb_scatter.testing import families
from pyweb_scatter.testing.manifest import manifest

pytestmark = pytest.mark.xdist_group("installed")


@pytest.fixture
def cli(programs, tmp_path):
    return lambda *words, **env: run(programs / "pyweb-scatter", *words, cwd=tmp_path, env=env)


def test_the_wheel_for_notebooks_holds_only_what_runs_in_a_browser(cli, tmp_path):
    assert cli("wheel", "my wheels").returncode == 0
    (wheel,) = (tmp_path / "my wheels").iterdir()
    members = zipfile.ZipFile(wheel).infolist()
    names = {member.filename.removeprefix("pyweb_scatter/") for member in members}
    assert {"py.typed", "js_bridge/connect.js", "testing/adapter.py"} <= names
    assert {f"shaders/{name}" for name in manifest()["templates"]} <= names
    tops = {name.split("/")[0] for name in names}
    assert tops.isdisjoint({"host", "benchmark", "site", "docs", "README.md"})
    assert wheel.stat().st_size < sum(member.file_size for member in members) / 2


def test_kernels(cli):
    assert json.loads(cli("kernels").stdout) == manifest()


@pytest.mark.firefox
def test_doctor(cli):
    done = cli("doctor")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"self-test: {len(families.trials())} passed, 0 failed" in done.stdout
    assert ("Firefox" in done.stdout) == settings.wants_firefox()


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_doctor_says_what_to_fix(cli, browser):
    done = cli("doctor", "--browser", f"no-such-{browser}")
    assert done.returncode == 2
    assert f"to fix: PYWEB_SCATTER_BROWSER is 'no-such-{browser}'" in done.stdout


@pytest.mark.firefox
def test_check(cli, tmp_path):
    right, _, *others = json.loads((OWN / "scatter_nd.json").read_text())["cases"]
    wrong = json.loads(json.dumps(right)) | {"name": "add_repeated <größe>"}
    wrong["outputs"]["output"]["data"]["values"][2] = 0
    unstated = json.loads(json.dumps(right)) | {"name": "add_repeated_unstated"}
    del unstated["outputs"]["output"]["data"]
    text = json.dumps({"cases": [right, wrong, unstated, *others]}, indent=1, ensure_ascii=False)
    (tmp_path / "my cases.json").write_text(text, "utf-8-sig", newline="\r\n")

    done = cli(
        "check", "my cases.json", "--op", "ScatterND", "-k", "add_rep", "--junit", "out/j.xml"
    )
    assert done.returncode == 1
    assert "[1/3] my cases.json add_repeated_points ok\n" in done.stdout
    assert "add_repeated_unstated ok (compared only with the reference)" in done.stdout
    assert "1 of 3 gave no expected values" in done.stdout
    assert "element [2] is 43.0; expected 0.0" in done.stdout
    assert done.stdout.endswith("2 passed, 1 failed\n")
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


SCRIPT = """
import sys, numpy, helper, extra, toolz, pyweb_scatter as ps
values = helper.VALUES + numpy.loadtxt("../data/more[1].txt", int).tolist()
print(await ps.gather(values, int(sys.argv[1])).numpy(), extra.NAME, toolz.first("é"))
numpy.save("out/long.npy", numpy.arange(3_000_000))
left_open = open("out/old.txt", "w")
left_open.write("new")
open("elsewhere.txt", "w").close()
sys.exit(7)
"""


@pytest.mark.firefox
def test_run_with_packages_and_files(programs, tmp_path):
    here = tmp_path / "my größe"
    files = {"code/helper.py": "VALUES = [5]", "code/main.py": SCRIPT, "../data/more[1].txt": "6 8"}
    write_files(here, files | {"out/old.txt": "old", "out/other.txt": "mine"})
    needs = ["toolz==1.0.0", "numpy", "pyweb-scatter"]
    write_wheel(here, "extra", "1", {"extra.py": b"NAME = 'local'"}, needs)
    options = ["--with", "*.whl", "--file", "../data/more[1].txt", "--output", "out"]
    command = [programs / "pyweb-scatter", "run", *options, "--timeout", "inf"]
    done = run(*command, "code/main.py", "-1", cwd=here)
    assert (done.returncode, done.stdout) == (7, "8 local é\n"), done.stderr
    np.testing.assert_array_equal(np.load(here / "out/long.npy"), np.arange(3_000_000))
    assert [(here / "out" / f).read_text() for f in ("old.txt", "other.txt")] == ["new", "mine"]
    assert not (here / "elsewhere.txt").exists()


def test_a_failing_script_hands_back_nothing_outside_its_folder(cli, tmp_path):
    script = "import os\nos.mkdir('out/link')\nfor name in ('out/link/a', 'out/b'):\n"
    script += "    open(name, 'w').close()\nopen('data.txt')\n"
    write_files(tmp_path, {"main.py": script, "data.txt": "", "out/old": "", "other/old": ""})
    (tmp_path / "out/link").symlink_to(tmp_path / "other")
    done = cli("run", "--output", "out", "main.py")
    assert done.returncode == 2
    assert 'main.py", line 5' in done.stderr
    assert "only the data files that --file names" in done.stderr
    assert "did not write ['link/a'], which would lie outside out" in done.stderr
    assert (tmp_path / "out/b").exists()
    assert os.listdir(tmp_path / "other") == ["old"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--timeout=nan", "invalid seconds value: 'nan'"),
        ("--timeout=-1", "invalid seconds value: '-1'"),
        ("--file=*.csv", "--file: nothing matches '*.csv'"),
        ("--file=huge.bin", "at most 1,073,741,824 fit"),
        ("--with=absent.whl", "--with: nothing matches 'absent.whl'"),
        ("--with=--pre", "'--pre' is neither one requirement"),
        ("--with=native-1-cp311-cp311-win_amd64.whl", "has no wheel for Pyodide"),
        ("--output=main.py", "File exists"),
    ],
)
def test_run_refuses(cli, tmp_path, options, message):
    write_files(tmp_path, {"main.py": "print('ran')", "huge.bin": ""})
    os.truncate(tmp_path / "huge.bin", 2**30 + 1)
    write_wheel(tmp_path, "native", "1", {}).rename(tmp_path / "native-1-cp311-cp311-win_amd64.whl")
    done = cli("run", options, "main.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_run_keeps_to_its_timeout(cli, tmp_path):
    (tmp_path / "main.py").write_text("print('ran', flush=True)\nwhile True: pass")
    done = cli("run", "--timeout", "2", "main.py")
    assert (done.returncode, done.stdout) == (2, "ran\n")
    assert done.stderr.endswith("took more than 2 s\n")


@pytest.mark.firefox
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_stopping_leaves_no_noise_and_no_files(programs, tmp_path, number):
    (tmp_path / "main.py").write_text("print('ran', flush=True)\nwhile True: pass")
    with (
        TemporaryDirectory() as scratch,  # Chromium needs a short path for a socket.
        subprocess.Popen(
            [programs / "pyweb-scatter", "run", "--timeout", "60", tmp_path / "main.py"],
            env=environment(TMPDIR=scratch),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process,
    ):
        assert b"ran\n" in process.stdout
        os.killpg(process.pid, number)  # As a terminal or a CI runner does.
        assert (process.stdout.read(), process.wait()) == (b"", 128 + number)
        assert os.listdir(scratch) == []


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


@pytest.mark.slow
def test_bench_checks_npbench_s_programs_and_outlives_a_failure(cli, tmp_path):
    description = {
        "func_name": "kernel",
        "parameters": {"S": {"n": 5}},
        "input_args": ["n"],
        "output_args": [],
    }
    bodies = {
        "broken": "np.ones(n)[n if np.__name__ != 'numpy' else 0]",
        "right": "np.ones(n) * 2",
        "wrong": "np.ones(n) * len(np.__name__)",
    }
    for name, body in bodies.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"benchmark": description}))
        (tmp_path / f"{name}_numpy.py").write_text(f"def kernel(n): return {body}")
    options = "--preset tiny --no-peers --hurry --npbench . -k npbench --json report"
    done = cli("bench", *options.split())
    assert done.returncode == 1, done.stderr
    rows = json.loads((tmp_path / "report").read_text())["workloads"]
    assert [row["results"]["ours"]["status"] for row in rows] == ["failed", "ok", "wrong"]
    assert rows[1]["results"]["ours"]["kernels"] >= 1


def test_serve_gives_only_the_site_and_only_to_loopback(programs, tmp_path):
    (tmp_path / "secret.txt").write_text("not part of the site")
    command = [programs / "pyweb-scatter", "serve", "--port", "0"]
    options = {"cwd": tmp_path, "env": environment(TMPDIR=str(tmp_path)), "text": True}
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
