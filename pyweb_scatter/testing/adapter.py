"""`self_test`: does this browser, with this adapter, give NumPy's results?"""

from collections.abc import Callable
from dataclasses import dataclass

from ..device import info
from ..runtime.session import init
from ..version import __version__
from .checking import difference
from .families import Trial, trials
from .manifest import digest


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as text to paste into a bug report."""

    results: dict[str, str | None]
    """What was wrong with each family of kernels, or None."""
    setting: tuple[str, ...]
    """Lines that name the kernels, the adapter and the browser."""

    @property
    def ok(self) -> bool:
        return not any(self.results.values())

    def __repr__(self) -> str:
        failures = [f"FAILED {name}: {why}" for name, why in self.results.items() if why]
        tally = f"{len(self.results) - len(failures)} passed, {len(failures)} failed"
        return "\n".join([tally, *self.setting, *failures])


async def self_test(on_progress: Callable[[str, int, int], object] | None = None) -> Report:
    """Runs each family of kernels on this adapter, and compares the results with NumPy's.

    Args:
        on_progress: Called before each family with its name, the number done and the total.

    Returns:
        A report, whose `ok` says whether all agreed. One failure does not stop the rest.

    Raises:
        WebGPUUnavailableError: If there is no adapter to test.
    """
    import js

    await init()
    setting = (
        f"pyweb-scatter {__version__}, kernels {digest()[:12]}",
        f"adapter: {info()['adapter']}",
        f"browser: {js.navigator.userAgent}",
    )
    results: dict[str, str | None] = {}
    families = trials()
    for name, trial in families.items():
        if on_progress:
            on_progress(name, len(results), len(families))
        results[name] = await _problem(trial)
    return Report(results, setting)


async def _problem(trial: Trial) -> str | None:
    try:
        got = await trial.on_gpu().numpy()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    expected = trial.on_host()
    if got.dtype != expected.dtype:
        return f"got {got.dtype}; expected {expected.dtype}"
    return difference(got, expected, relative=trial.tolerance)
