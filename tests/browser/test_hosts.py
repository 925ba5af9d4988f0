"""Python on a page's main thread: in older Pyodides, and in browsers that lack something."""

import json
import pickle
import re
import shutil
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from playwright.sync_api import expect
from visiting import pixels_of

import pyweb_scatter as ps
from pyweb_scatter.explanation import placeholder
from pyweb_scatter.host import assets, wheels

OLD_FILES = tuple(name.replace("asm.mjs", "asm.js") for name in assets.PYODIDE.files)
PYODIDES = [
    assets.NpmPackage(
        "pyodide@0.27.8",
        "2595c4b6800f8fc21d1e9b5222b3b3458b479b5f55fd241fee9ec6be0ad7edae",
        OLD_FILES,
    ),
    assets.NpmPackage(
        "pyodide@0.29.5",
        "6749b10ee515a1458ecea36d860c8ce2a48366e85b3f92d749ad1840e4aff181",
        OLD_FILES,
    ),
    assets.PYODIDE,
]
GATHER = """
    import numpy as np, pyweb_scatter as ps
    def outcome(action):
        try:
            return str(action())
        except Exception as error:
            return f"{type(error).__name__}: {error}"
    gathered = lambda: np.asarray(ps.gather([5, 6], [1]))
"""


def run_python(page, code, folder="pyodide", packages=("pyweb-scatter",), files=None):
    return page.evaluate(
        """async ([code, folder, packages, files]) => {
          const { loadPyodide } = await import(`./${folder}/pyodide.mjs`);
          const pyodide = await loadPyodide({ packages });
          for (const [name, text] of Object.entries(files ?? {})) {
            pyodide.FS.mkdirTree(`/${name}`.replace(/[^/]*$/, ""));
            pyodide.FS.writeFile(`/${name}`, text);
          }
          return pyodide.runPythonAsync(code);
        }""",
        [dedent(code), folder, packages, files],
    )


@pytest.fixture
def blank(webgpu):
    return webgpu.runtime.url + "runner.html"


@pytest.mark.parametrize("pyodide", PYODIDES, ids=lambda package: package.spec)
def test_the_bridge(new_page, blank, webgpu, pyodide):
    shutil.copytree(assets.npm_folder(pyodide), webgpu.runtime.folder / pyodide.spec)
    sources = wheels.files_under(Path(ps.__file__).parent, "pyweb_scatter")
    operands = (placeholder((n,), np.dtype(np.int32)) for n in (4, 3))
    (program,) = ps.explain("gather", *operands).programs
    code = (
        Path(__file__).with_name("bridge_checks.py").read_text()
        + f"\nawait main({pickle.dumps(program)!r})"
    )
    files = {name: content.decode() for name, content in sources.items()}
    assert run_python(new_page(blank), code, pyodide.spec, (), files) == "passed"


def test_without_jspi(new_page, blank):
    page = new_page(blank)
    page.evaluate("delete WebAssembly.Suspending, delete WebAssembly.promising")
    before, after, awaited = run_python(
        page,
        GATHER
        + """
    before = outcome(gathered)
    await ps.init()
    f"{before}|{outcome(gathered)}|{await ps.gather([5, 6], [1]).numpy()}"
""",
    ).split("|")
    assert before.startswith("WebGPUUnavailableError")
    assert "await pyweb_scatter.init()" in before
    assert "`await y.numpy()`" in after
    assert awaited == "[6]"


def test_programs_that_do_not_wait_run_without_jspi(new_page, blank):
    page = new_page(blank)
    page.evaluate("delete WebAssembly.Suspending, delete WebAssembly.promising")
    code = """
    import numpy, pyweb_scatter as ps, pyweb_scatter.numpy as np
    from pyweb_scatter.benchmark import baseline, programs, workloads
    await ps.init()
    for name in ("kmeans", "attention"):
        program, inputs = getattr(programs, name), programs.make(name, 1 / 512)
        resident = {key: np.asarray(x) for key, x in workloads.arrays(inputs).items()}
        got = [await y.numpy() for y in baseline.outputs(program(np, **inputs | resident))]
        assert not baseline.program_difference(tuple(got), program(numpy, **inputs)), name
    ps.js_bridge.can_block()
    """
    assert run_python(page, code, packages=("pyweb-pages",)) is False


def test_a_picture_on_a_page_follows_the_pointer_without_jspi(new_page, blank):
    page = new_page(blank)
    page.evaluate("delete WebAssembly.Suspending, delete WebAssembly.promising")
    code = """
    import asyncio, pyweb_scatter as ps, pyweb_scatter.numpy as np
    await ps.init()
    x = np.arange(8, dtype=np.float32).reshape(2, 4)
    canvas = ps.imshow(x, "gray", vmin=0, vmax=256)
    async def follow():
        while not canvas.pointer:
            await canvas.frame()
        canvas.draw(x + 100 * int(canvas.pointer[1]) + 10 * int(canvas.pointer[0]))
    following = asyncio.ensure_future(follow())
    await canvas.frame()
    """
    run_python(page, code)
    canvas, x = page.locator("body > canvas"), np.arange(8).reshape(2, 4)
    np.testing.assert_array_equal(pixels_of(canvas)[..., 0], x)
    canvas.hover(position={"x": 250, "y": 120})
    assert any((pixels_of(canvas)[..., 0] == x + 130).all() for _ in range(2000))


def test_the_first_call_starts_the_gpu_or_says_that_there_is_no_webgpu(new_page, blank):
    without, restored = run_python(
        new_page(blank),
        GATHER
        + """
    from js import JSON, Reflect, navigator
    Reflect.defineProperty(navigator, "gpu", JSON.parse('{"configurable": true}'))
    without = outcome(gathered)
    Reflect.deleteProperty(navigator, "gpu")
    f"{without}|{outcome(gathered)}"
""",
    ).split("|")
    assert without.startswith("WebGPUUnavailableError: This browser has no WebGPU")
    assert restored == "[6]"


ONLY_COMPATIBILITY = """(invocations) => {
  const request = navigator.gpu.requestAdapter.bind(navigator.gpu);
  navigator.gpu.requestAdapter = async (options) => {
    if (options.featureLevel !== "compatibility") return null;
    const adapter = await request(options), value = invocations.shift();
    Object.defineProperty(adapter.limits, "maxComputeInvocationsPerWorkgroup", { value });
    return adapter;
  };
}"""


def test_an_adapter_of_the_compatibility_level_runs_if_its_limits_suffice(new_page, blank):
    page = new_page(blank)
    page.evaluate(ONLY_COMPATIBILITY, [128, 256])
    code = """    f"{outcome(gathered)}|{outcome(gathered)}|{ps.info()['features']}" """
    small, sufficient, features = run_python(page, GATHER + code).split("|")
    assert "maxComputeInvocationsPerWorkgroup is 128, and pyweb_scatter needs 256" in small
    assert sufficient == "[6]"
    assert "core-features-and-limits" not in features


def test_without_an_adapter(new_page, blank, plain_browser):
    message = run_python(new_page(blank, plain_browser), GATHER + "    outcome(gathered)")
    assert message.startswith("WebGPUUnavailableError: The browser has WebGPU but offers no")


@pytest.mark.parametrize("allows_blobs", [True, False])
def test_under_a_content_security_policy(new_page, webgpu, allows_blobs):
    """Follows docs/browsers.md. The page loads its own script, since Playwright's are exempt."""
    folder = webgpu.runtime.folder
    shutil.copytree(Path(ps.js_bridge.__file__).parent, folder / "js_bridge", dirs_exist_ok=True)
    code = json.dumps(dedent(GATHER) + "outcome(gathered)")
    (folder / "strict.js").write_text(f"""
        import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
        const pyodide = await loadPyodide({{ packages: ["pyweb-scatter"] }});
        const attempt = async (importBridge) => {{
          if (importBridge) pyodide.registerJsModule("pyweb_scatter_page", {{ importBridge }});
          const outcome = await pyodide.runPythonAsync({code});
          pyodide.runPython("import sys; sys.modules.pop('pyweb_scatter_page', None)");
          return outcome;
        }};
        document.title = JSON.stringify([
          await attempt(),
          await attempt((url) => import(url)),
          await attempt(() => import("./js_bridge/connect.js")),
        ]);
    """)
    policy = "script-src 'self' 'wasm-unsafe-eval'" + " blob:" * allows_blobs
    (folder / "strict.html").write_text(f"""
        <meta http-equiv="Content-Security-Policy" content="{policy}">
        <script type="module" src="strict.js"></script>
    """)
    page = new_page(webgpu.runtime.url + "strict.html")
    expect(page).to_have_title(re.compile("."), timeout=120_000)
    alone, from_blobs, from_files = json.loads(page.title())
    assert re.match("WebGPUUnavailableError: .* no 'unsafe-eval' in script-src", alone)
    assert from_blobs == "[6]" if allows_blobs else "allow blob: in script-src" in from_blobs
    assert from_files == "[6]"
