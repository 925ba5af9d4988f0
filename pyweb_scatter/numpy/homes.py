"""Where each of NumPy's names lives: on the GPU, borrowed from NumPy, or NumPy's own.

To put a function on the GPU, write it in one of this package's modules and list it here.
"""

from typing import Literal, TypeAlias

Home: TypeAlias = Literal["gpu", "borrowed", "own"]

ON_THE_GPU = {
    "ufuncs": """
        add subtract multiply divide true_divide floor_divide remainder mod fmod divmod power pow
        float_power negative positive absolute abs fabs sign signbit copysign heaviside conjugate
        conj square sqrt cbrt reciprocal hypot exp exp2 expm1 log log2 log10 log1p logaddexp
        logaddexp2 sin cos tan arcsin asin arccos acos arctan atan arctan2 atan2 sinh cosh tanh
        arcsinh asinh arccosh acosh arctanh atanh deg2rad radians rad2deg degrees floor ceil rint
        trunc modf frexp ldexp nextafter spacing minimum maximum fmin fmax gcd lcm equal not_equal
        less less_equal greater greater_equal isnan isinf isfinite logical_and logical_or
        logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert bitwise_not bitwise_invert
        left_shift bitwise_left_shift right_shift bitwise_right_shift bitwise_count
    """,
    "elementwise": """
        where select clip round around fix nan_to_num isclose isposinf isneginf real imag angle
        isreal iscomplex sinc polyval packbits unpackbits
    """,
    "creation": """
        ndarray asarray asanyarray ascontiguousarray asfortranarray array from_dlpack copy astype
        zeros ones empty full zeros_like ones_like empty_like full_like eye identity tri
    """,
    "ranges": """
        arange linspace logspace meshgrid indices fromfunction apply_along_axis ix_ mgrid ogrid
        r_ c_
    """,
    "shapes": """
        reshape ravel transpose permute_dims matrix_transpose swapaxes moveaxis rollaxis squeeze
        expand_dims atleast_1d atleast_2d atleast_3d broadcast_to broadcast_arrays flip fliplr
        flipud rot90 diagonal split array_split hsplit vsplit dsplit unstack
        lib.stride_tricks.as_strided lib.stride_tricks.sliding_window_view
    """,
    "joining": """
        concatenate concat stack hstack vstack dstack column_stack block append insert delete roll
        tile repeat resize diag diagflat triu tril
    """,
    "padding": "pad",
    "indexing": """
        take take_along_axis put put_along_axis putmask place copyto fill_diagonal choose
        compress extract
    """,
    "positions": """
        nonzero flatnonzero argwhere unravel_index ravel_multi_index diag_indices diag_indices_from
        triu_indices triu_indices_from tril_indices tril_indices_from
    """,
    "reductions": """
        sum prod min amin max amax any all mean var std argmin argmax count_nonzero cumsum cumprod
        cumulative_sum cumulative_prod
    """,
    "inspection": """
        shape ndim size result_type can_cast common_type iscomplexobj isrealobj isscalar
        shares_memory may_share_memory
    """,
    "scalars": """
        generic number integer signedinteger unsignedinteger inexact floating complexfloating
    """,
    "ordering": "sort argsort lexsort partition argpartition",
    "searching": "searchsorted digitize interp",
    "sets": """
        unique unique_all unique_counts unique_inverse unique_values isin union1d intersect1d
        setdiff1d setxor1d
    """,
    "histograms": "bincount histogram histogram_bin_edges histogram2d histogramdd",
    "quantiles": "median quantile percentile nanmedian nanquantile nanpercentile",
    "nans": """
        nansum nanprod nancumsum nancumprod nanmin nanmax nanargmin nanargmax nanmean nanvar nanstd
    """,
    "statistics": "ptp average cov corrcoef",
    "differences": """
        diff ediff1d unwrap gradient trapezoid convolve correlate allclose array_equal
    """,
    "products": "matmul dot vdot vecdot matvec vecmat inner outer tensordot kron cross trace",
    "contraction": "einsum",
    "reused": """
        apply_over_axes piecewise vander real_if_close array_equiv asarray_chkfinite
        polynomial.polynomial.polyval polynomial.chebyshev.chebval polynomial.legendre.legval
        polynomial.hermite.hermval polynomial.laguerre.lagval
    """,
    "linalg.norms": "linalg.norm linalg.matrix_norm linalg.vector_norm",
    "linalg.solving": "linalg.solve linalg.inv linalg.det linalg.slogdet linalg.cholesky",
    "linalg.products": """
        linalg.matmul linalg.tensordot linalg.vecdot linalg.matrix_transpose linalg.diagonal
        linalg.trace linalg.outer linalg.cross linalg.matrix_power linalg.multi_dot
    """,
    "fft.transforms": """
        fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft fft.fft2 fft.ifft2 fft.rfft2
        fft.irfft2 fft.fftn fft.ifftn fft.rfftn fft.irfftn
    """,
    "fft.frequencies": "fft.fftfreq fft.rfftfreq fft.fftshift fft.ifftshift",
    "random.generator": "random.default_rng random.Generator",
    "random.legacy": """
        random.RandomState random.shuffle random.permutation random.choice random.uniform
        random.normal
    """,
}
"""For each module of this package, the names that it defines. It knows `linalg.norm` as `norm`."""

NUMPYS_OWN = """
    base_repr binary_repr broadcast_shapes datetime_data format_float_positional
    format_float_scientific get_include get_printoptions getbufsize geterr geterrcall info isdtype
    issubdtype iterable mintypecode printoptions promote_types set_printoptions setbufsize seterr
    seterrcall show_config show_runtime test typename
"""
"""The functions that are left as they are. So are classes, constants and most submodules."""

SUBMODULES = """
    emath fft lib lib.scimath lib.stride_tricks linalg polynomial polynomial.chebyshev
    polynomial.hermite polynomial.hermite_e polynomial.laguerre polynomial.legendre
    polynomial.polynomial random testing
"""
"""The submodules whose names are sorted into the same three homes."""

EXPORTS = "array2string array_repr array_str save savetxt savez savez_compressed testing"
"""Every other function is borrowed. These, and those in these, take data out and do not warn."""

VIEWS = """
    reshape ravel transpose permute_dims matrix_transpose swapaxes moveaxis rollaxis squeeze
    expand_dims atleast_1d atleast_2d atleast_3d flip fliplr flipud rot90 split array_split hsplit
    vsplit dsplit unstack real imag lib.stride_tricks.as_strided linalg.matrix_transpose
"""
"""These give views that can be written to. Of a host array, NumPy makes them."""

SUMMARIES = ("reductions", "quantiles", "nans", "statistics", "linalg.norms")
"""Of Python's lists of numbers, NumPy computes these modules' functions, as it does `sqrt(2)`.

It takes less time than making arrays of the lists, and `np.prod(shape)` must not wait.
"""

MODULE_OF = {name: module for module, names in ON_THE_GPU.items() for name in names.split()}
_OWN = frozenset(NUMPYS_OWN.split())
_BORROWED = frozenset([*SUBMODULES.split(), "nditer", "vectorize"])


def warns(name: str) -> bool:
    """Whether a borrowed function tells the user that it has read an array back."""
    return name.partition(".")[0] not in EXPORTS.split()


def home_of(name: str, numpys: object) -> Home:
    """The home of a name such as "linalg.norm", under which NumPy has the object `numpys`."""
    if name in MODULE_OF:
        return "gpu"
    if name in _OWN or name.rpartition(".")[2].startswith("_"):
        return "own"
    is_function = callable(numpys) and not isinstance(numpys, type)
    return "borrowed" if is_function or name in _BORROWED else "own"
