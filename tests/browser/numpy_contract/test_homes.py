"""Each of NumPy's names is on the GPU, borrowed or NumPy's own, as the table in homes.py says."""

import inspect
import io
import subprocess
import sys
import warnings
from functools import reduce
from importlib import import_module
from pathlib import Path

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter.numpy import homes

from .comparing import agree, counting, where_python_cannot_wait


def find(package, name):
    return reduce(getattr, name.split("."), package)


def public_names():
    yield from numpy.__all__
    for submodule in homes.SUBMODULES.split():
        module = find(numpy, submodule)
        names = getattr(module, "__all__", dir(module))
        yield from (f"{submodule}.{name}" for name in names if not name.startswith("_"))


def check_every_name():
    for name in public_names():
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            numpys, ours = find(numpy, name), find(np, name)
        assert (ours is numpys) == (homes.home_of(name, numpys) == "own"), name
    assert homes.MODULE_OF.keys() <= set(public_names())


def test_every_name_has_its_home():
    check_every_name()


@pytest.mark.webgpu
def test_every_name_has_its_home_in_the_browsers_numpy():
    check_every_name()


def test_every_name_on_the_gpu_is_compared_with_numpys():
    """But for the ufuncs, which test_numbers.py has, and the submodules, which have a file each."""
    text = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("*.*"))
    names = [name for name, module in homes.MODULE_OF.items() if module != "ufuncs"]
    assert [name for name in names if "." not in name and name not in text] == []


def test_the_manual_lists_the_table():
    manual = (Path(__file__).parents[3] / "docs" / "numpy-names.md").read_text("utf-8")
    listed = manual.split("`")[1::2]
    assert listed == [" ".join(names.split()) for names in homes.ON_THE_GPU.values()]


def test_an_array_has_an_ndarrays_attributes_but_for_its_address():
    missing = {name for name in dir(numpy.ndarray) if not hasattr(ps.DeviceArray, name)}
    removed_in_numpy_2 = {"itemset", "newbyteorder", "ptp", "tostring"}
    assert {name for name in missing if name[0] != "_"} - removed_in_numpy_2 == {"ctypes", "data"}


@pytest.mark.webgpu
def test_numpys_own_source_reads_no_array_in_silence():
    x = np.arange(4.0)
    with ps.forbid_reads():
        np.vander(x), np.piecewise(x, [x > 1], [1, 2]), np.apply_over_axes(np.sum, x, 0)
        for name in homes.ON_THE_GPU["reused"].split():
            if name.startswith("polynomial"):
                find(np, name)(x, x)


@pytest.mark.parametrize("name", ["linalg", "lib.stride_tricks", "polynomial.legendre", "testing"])
def test_submodules_import_as_numpys_do(name):
    assert import_module(f"pyweb_scatter.numpy.{name}") is find(np, name)
    assert import_module("pyweb_scatter.numpy.typing") is import_module("numpy.typing")


def test_a_star_import_gives_every_name():
    names = {}
    exec("from pyweb_scatter.numpy import *", names)
    assert names.keys() >= set(numpy.__all__)
    assert names["sum"] is np.sum


def test_help_is_numpys_unless_there_is_more_to_say():
    assert np.sum.__doc__ == numpy.sum.__doc__
    assert "size" in inspect.signature(np.nonzero).parameters


def test_importing_loads_no_function_yet():
    program = "import sys, pyweb_scatter.numpy; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "pyweb_scatter.numpy" in loaded
    assert not {f"pyweb_scatter.numpy.{module}" for module in homes.ON_THE_GPU} & set(loaded)
    assert not {"jinja2", "pyweb_scatter.ops", "numpy.random"} & set(loaded)


@pytest.mark.webgpu
@pytest.mark.parametrize(
    "source",
    [
        "np.polyfit(x, x * x, 2); np.linalg.eigvalsh(np.diag(x)); np.i0(x * 4); np.hanning(3)",
        "np.vectorize(max)(x, 2); np.polyder(x); np.r_['0,2', x, x]",
        "np.pad(x, 1, 'median'); np.histogram(x, 'sturges'); np.pad(x, 1, 'no such mode')",
        "np.choose([0, 1, 1, 0], [x, -x], x) is x; np.trim_zeros(x)[0] = 9; x.byteswap(True) is x",
        "np.ptp(x + 1j); np.nanargmax(x * 1j); np.vectorize(lambda t: np.exp(t) if t else 0.0)(x)",
        "for item in np.nditer(x, ['buffered'], ['readwrite']): item[...] = 2 * item",
        "[complex(item) for item in np.nditer(x, [], ['readonly', 'copy'], complex)]",
        "x.astype('>f4').tobytes(); x.astype(str).tolist(); np.where(x > 1, 'a', 'b').tolist()",
        "w = np.array(['b', 'a', 'b', 'c']); w[x > 1].tolist(); w[np.argsort(-x)].tolist()",
        "w = np.array(['b', 'a', 'b']); np.bincount(np.unique(w, return_inverse=True)[1])",
        "w = np.zeros(4, 'f8,i4'); w['f0'] = -x; np.sort(w, order='f0').tolist(); w['f1'] + x",
        "k = np.matrix('1 2; 3 4'); (x[:2] @ k * np.linalg.inv(k)).round().tolist()",
        "k = np.matrix('1 2; 3 4'); (np.vstack([x[:2], k]) * k).tolist()",
        "k = np.matrix('1 2; 3 4'); y = x.reshape(2, 2); (k * y).tolist(); (y * k).tolist()",
        "np.frompyfunc(max, 2, 1).accumulate(x[::-1], dtype=object).tolist()",
        "w = (x + 1).view(type('Own', (np.ndarray,), {})); w[0] = 7; w *= 2; w.tolist()",
        "w = np.zeros((2, 2))[:1].view('f8,f8'); w['f1'] = 3; w.tolist()",
        "from fractions import Fraction; (x * Fraction(1, 2)).tolist()",
        "(x.astype(int) * np.timedelta64(1, 'D')).tolist()",
        "w = bytearray(2); np.frombuffer(w, 'u1')[0] = 7; w; np.frombuffer(bytes(w), 'u1')",
        "np.ma.masked_greater(x, 1).sum().item(); np.mean(np.ma.array(x, mask=x > 1)).item()",
    ],
)
async def test_borrowed_calls_give_numpys_results_on_the_gpu(source):
    await agree(f"x = np.arange(4.0)\n{source}", "close", may_borrow=True)


@pytest.mark.webgpu
def test_a_view_on_the_host_refuses_a_write_that_an_array_on_the_gpu_would_miss():
    x = np.zeros(4)
    with warnings.catch_warnings(action="ignore"):
        records, half = x.view("f8,f8"), x[:2]
    del x
    with pytest.raises(ValueError, match="read-only"):
        records["f0"] = 1
    del half
    records["f0"] = 1
    assert records.tolist() == [(1, 0), (1, 0)]


@pytest.mark.webgpu
def test_a_read_back_warns_once_for_each_line():
    x = np.arange(4.0)
    with warnings.catch_warnings(record=True, action="default") as caught:
        for _ in range(3):
            np.i0(x)
            numpy.polyder(x)
    assert [(each.category, each.filename) for each in caught] == [
        (ps.HostFallbackWarning, __file__)
    ] * 2
    assert [str(each.message).split()[0] for each in caught] == ["i0", "polyder"]
    assert caught[1].lineno == caught[0].lineno + 1


@pytest.mark.webgpu
def test_there_is_no_warning_without_a_read_or_for_an_export():
    file = io.BytesIO()
    with warnings.catch_warnings(action="error"):
        with counting("reads") as reads:
            window = np.hanning(5)
        np.save(file, window)
        file.seek(0)
        np.testing.assert_array_equal(loaded := np.load(file), window)
    assert (reads, type(window), type(loaded)) == ([0], ps.DeviceArray, ps.DeviceArray)


@pytest.mark.webgpu
def test_a_borrowed_call_where_python_cannot_wait_names_the_way_round():
    with pytest.raises(RuntimeError, match=r"i0 must wait.*await x.numpy\(\)"):
        where_python_cannot_wait(lambda: np.i0(np.arange(4.0)))
