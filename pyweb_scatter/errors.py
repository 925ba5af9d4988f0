"""The package's exceptions, and the messages that more than one module raises."""


class HostFallbackWarning(RuntimeWarning):
    """A function has read an array back from the GPU, to have NumPy compute on the CPU."""


class WaitingWarning(RuntimeWarning):
    """A line waits for the GPU again and again."""


class WebGPUError(RuntimeError):
    """WebGPU refused some work, so its result does not exist."""


class WebGPUUnavailableError(WebGPUError):
    """There is no GPU device to work on. The message says why and what to do."""


class DeviceLostError(WebGPUError):
    """The GPU device is gone, with all its arrays. `await init()` starts afresh."""


class BadValueError(Exception):
    """What a kernel found, on its way to becoming the error that the user's call stands for."""

    def __init__(self, site: int, value: int, axis: int, size: int) -> None:
        self.site, self.value, self.axis, self.size = site, value, axis, size


def out_of_range(value: int, axis: int, size: int) -> IndexError:
    return IndexError(f"index {value} is out of bounds for axis {axis} with size {size}")


def too_large(what: str, needed: int, limit: int, unit: str = "bytes") -> MemoryError:
    return MemoryError(f"{what} needs {needed} {unit}, and the limit on this device is {limit}")
