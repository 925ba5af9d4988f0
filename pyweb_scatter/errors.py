"""The package's exceptions, and the messages that more than one module raises."""


class WebGPUError(RuntimeError):
    """WebGPU refused some work, so its result does not exist."""


class WebGPUUnavailableError(WebGPUError):
    """There is no GPU device to work on. The message says why and what to do."""


class DeviceLostError(WebGPUError):
    """The GPU device is gone, with all its arrays. `await init()` starts afresh."""


def out_of_range(value: int, axis: int, size: int) -> IndexError:
    return IndexError(f"index {value} is out of bounds for axis {axis} with size {size}")


def too_large(what: str, needed: int, limit: int, unit: str = "bytes") -> MemoryError:
    return MemoryError(f"{what} needs {needed} {unit}, and the limit on this device is {limit}")
