"""Single NumPy operations. Each takes the array module as `np`, as the programs do."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple


class Operation(NamedTuple):
    function: Callable[..., Any]
    dtype: str
    shapes: tuple[tuple[int, ...], ...]
    """Of its inputs `a` and `b` at full size. Real ones are uniform between 0 and 1."""


def _axpy(np: Any, a: Any, b: Any) -> Any:
    return 2.5 * a + b


def _stencil(np: Any, a: Any) -> Any:
    return 0.25 * (a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2])


def _rolls(np: Any, a: Any) -> Any:
    return np.roll(a, 1, 0) + np.roll(a, -1, 0) + np.roll(a, 1, 1) + np.roll(a, -1, 1) - 4 * a


def _softmax(np: Any, a: Any) -> Any:
    weights = np.exp(a - a.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def product(np: Any, a: Any, b: Any) -> Any:
    return a @ b


def normals(np: Any, a: Any) -> Any:
    return _generator(np).standard_normal(a.shape, a.dtype)


@cache
def _generator(np: Any) -> Any:
    """Seeding is no part of drawing, and takes CuPy far longer."""
    return np.random.default_rng(2026)


_LONG, _SHORT = (2**24,), (2**22,)
_LARGE, _MEDIUM, _SMALL = (4096, 4096), (2048, 2048), (1024, 1024)

EVERYDAY = {
    "axpy_f32": Operation(_axpy, "float32", (_LONG, _LONG)),
    "axpy_f64": Operation(_axpy, "float64", (_LONG, _LONG)),
    "divide_f64": Operation(lambda np, a, b: a / b, "float64", (_SHORT, _SHORT)),
    "exp_sin_f64": Operation(lambda np, a: np.exp(-a) * np.sin(a), "float64", (_SHORT,)),
    "stencil_f64": Operation(_stencil, "float64", (_MEDIUM,)),
    "rolls_f32": Operation(_rolls, "float32", (_MEDIUM,)),
    "transpose_f32": Operation(lambda np, a: a.T.copy(), "float32", (_LARGE,)),
    "sum_f64": Operation(lambda np, a: a.sum(), "float64", (_LONG,)),
    "column_sums_f32": Operation(lambda np, a: a.sum(0), "float32", (_LARGE,)),
    "softmax_f32": Operation(_softmax, "float32", (_LARGE,)),
    "cumsum_f32": Operation(lambda np, a: np.cumsum(a), "float32", (_LONG,)),
    "sort_f32": Operation(lambda np, a: np.sort(a), "float32", (_LONG,)),
    "argsort_f64": Operation(lambda np, a: np.argsort(a), "float64", (_SHORT,)),
    "sort_rows_f32": Operation(lambda np, a: np.sort(a, 1), "float32", ((2**18, 9),)),
    "argsort_rows_f32": Operation(
        lambda np, a: np.argsort(a, 1, kind="stable"), "float32", (_LARGE,)
    ),
    "mask_f32": Operation(lambda np, a: a[a > 0.5], "float32", (_LONG,)),
    "matmul_f32": Operation(product, "float32", (_LARGE, _LARGE)),
    "matmul_f64": Operation(product, "float64", (_SMALL, _SMALL)),
    "matvec_f64": Operation(product, "float64", (_LARGE, (4096,))),
    "batched_matmul_f32": Operation(product, "float32", ((2**18, 3, 3), (2**18, 3, 3))),
}
SCIENCE = {
    "fft2_c64": Operation(lambda np, a: np.fft.fft2(a), "complex64", (_MEDIUM,)),
    "normals_f32": Operation(normals, "float32", (_LONG,)),
    "normals_f64": Operation(normals, "float64", (_LONG,)),
}
