"""The package's exceptions, and the messages that more than one module raises."""


class WebGPUError(RuntimeError):
    """WebGPU refused some work, so its result does not exist."""


class WebGPUUnavailableError(WebGPUError):
    """There is no GPU device to work on. The message says why and what to do."""


class DeviceLostError(WebGPUError):
    """The GPU device is gone, with all its arrays. `await init()` starts afresh."""


def out_of_range(value: int, axis: int, size: int) -> IndexError:
    return IndexError(f"index {value} is out of bounds for axis {axis} with size {size}")


NEGATIVE_POWER, NEGATIVE_REPEAT, INFINITE_RANGE, UNSORTED_BINS = range(1000, 1004)
"""Failures other than a bad index. A kernel gives one to `report_index` in place of an axis."""

_BAD_VALUES = {
    NEGATIVE_POWER: "Integers to negative integer powers are not allowed.",
    NEGATIVE_REPEAT: "repeats may not contain negative values.",
    INFINITE_RANGE: "autodetected range of the histogram is not finite",
    UNSORTED_BINS: "`bins` must increase monotonically, when an array",
}


def found_on_gpu(value: int, axis: int, size: int) -> IndexError | ValueError:
    """The exception for what a kernel gave to `report_index`."""
    if axis in _BAD_VALUES:
        return ValueError(_BAD_VALUES[axis])
    return out_of_range(value, axis, size)


def too_large(what: str, needed: int, limit: int, unit: str = "bytes") -> MemoryError:
    return MemoryError(f"{what} needs {needed} {unit}, and the limit on this device is {limit}")
