"""`pyweb-scatter doctor`: what this machine offers, and what to fix."""

from . import HostError, assets, runtime
from .remote import DEFAULT_TIMEOUT

_SOFTWARE = (
    "This adapter runs on the CPU: good for tests, slow for anything else. If the machine has a "
    "GPU, set PYWEB_SCATTER_ADAPTER=hardware."
)


def doctor() -> int:
    """Returns 1 if the adapter gives a wrong result, and 2 if it cannot be tried."""
    try:
        _say("cache", assets.cache())
        with runtime.start() as browser:
            info = browser.describe()
            _say("browser", info["browser"])
            _say("adapter", info["adapter"])
            _say("pyodide", info["pyodide"])
            _say("largest array", f"{info['max_array_bytes']:,} bytes")
            for name in ("maxBufferSize", "maxComputeWorkgroupsPerDimension"):
                _say(name, f"{info['limits'][name]:,}")
            _say("np.asarray(y)", "works" if info["jspi"] else "needs a newer browser (JSPI)")
            ok, report = browser.call("remote.self_test", timeout=DEFAULT_TIMEOUT)
    except HostError as error:
        _say("to fix", error)
        return 2
    if info["is_software"]:
        _say("note", _SOFTWARE)
    news = (line for line in report.splitlines() if not line.startswith(("adapter:", "browser:")))
    _say("self-test", "\n".join(news))
    return 0 if ok else 1


def _say(name: str, value: object) -> None:
    print(f"{name}: {value}", flush=True)
