"""Finds Firefox, and starts it with WebGPU on. Playwright cannot drive a stock Firefox."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from . import HostError, programs, settings

_NAMES = (
    "firefox",
    "firefox-esr",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    "C:/Program Files/Mozilla Firefox/firefox.exe",
)
_PACKAGES = ("firefox-esr", "mesa-vulkan-drivers")  # Mesa has the software adapter.
_PREFERENCES = {
    "dom.webgpu.enabled": True,
    "gfx.webgpu.ignore-blocklist": True,
    # The benchmark needs a clock finer than a millisecond.
    "privacy.reduceTimerPrecision": False,
    # The page closes the browser if this process is killed.
    "dom.allow_scripts_to_close_windows": True,
    # A new profile opens its home page, and nothing else.
    "browser.startup.page": 1,
    "browser.startup.firstrunSkipsHomepage": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    # It asks the network for nothing of its own.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "telemetry.fog.test.localhost_port": -1,
}


def find() -> str:
    if settings.browser() != "firefox":
        return programs.named_browser()
    if found := programs.find_or_install(_NAMES, _PACKAGES):
        return found
    raise HostError(f"found no Firefox. Put it on PATH, or name it in {settings.BROWSER}")


@contextmanager
def show(url: str) -> Iterator[Callable[[], None]]:
    environment = os.environ | {
        "MOZ_CRASHREPORTER_DISABLE": "1",
        "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",  # Lets `services.settings.server` count.
    }
    if settings.adapter() == "software":
        environment["VK_LOADER_DRIVERS_SELECT"] = "*lvp*"
    path = find()
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # The URL holds a secret, which a command line would show to every user of the machine.
        _write_preferences(Path(profile), _PREFERENCES | {"browser.startup.homepage": url})
        log = Path(profile, "output.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [path, "--headless", "--no-remote", "--profile", profile],
                env=environment | {"TMPDIR": profile},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

        def check_running() -> None:
            if process.poll():
                said = log.read_text(errors="replace")[-3000:]
                raise HostError(f"{path} stopped with status {process.returncode}:\n{said}")

        try:
            yield check_running
        finally:
            _kill_with_children(process)


def _write_preferences(profile: Path, preferences: dict[str, object]) -> None:
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
