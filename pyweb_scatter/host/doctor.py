"""`pyweb-scatter doctor`: what this machine offers, and what to fix."""

from . import HostError, assets, runtime

_SOFTWARE = (
    "This adapter runs on the CPU: good for tests, slow for anything else. If the machine has a "
    "GPU, set PYWEB_SCATTER_ADAPTER=hardware."
)


def doctor() -> int:
    _say("cache", assets.cache())
    try:
        with runtime.start() as browser:
            info = browser.describe()
            _say("browser", info["browser"])
            _say("pyodide", info["pyodide"])
            _say("adapter", info["adapter"])
            _say("largest array", f"{info['max_array_bytes']:,} bytes")
            for name in ("maxBufferSize", "maxComputeWorkgroupsPerDimension"):
                _say(name, f"{info['limits'][name]:,}")
            _say("np.asarray(y)", "works" if info["jspi"] else "needs a newer browser (JSPI)")
            problem = browser.call("suite.check_one")
    except HostError as error:
        _say("to fix", error)
        return 2
    else:
        if info["is_software"]:
            _say("note", _SOFTWARE)
    _say("to fix" if problem else "test scatter", problem or "correct")
    return bool(problem)


def _say(name: str, value: object) -> None:
    print(f"{name}: {value}", flush=True)
