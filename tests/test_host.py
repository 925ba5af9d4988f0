"""Installing a browser, mending the cache, serving a folder, and writing the site's wheels."""

import os
import shutil
import sys
import time
from http.client import HTTPConnection
from socket import create_server

import pytest
from wheel.wheelfile import WheelFile

from pyweb_scatter.host import HostError, assets, cli, firefox, programs, settings
from pyweb_scatter.host.wheels import write_wheel


@pytest.mark.skipif(sys.platform != "linux", reason="apt is Debian's")
def test_a_missing_firefox_is_installed_once_and_only_by_root(monkeypatch, tmp_path):
    commands = []
    (tmp_path / "debian_version").touch()
    monkeypatch.setenv(settings.BROWSER, "firefox")
    monkeypatch.setattr(programs, "_DEBIAN", tmp_path / "debian_version")
    monkeypatch.setattr(programs, "run_tool", commands.append)
    monkeypatch.setattr(shutil, "which", lambda name: name if len(commands) > 1 else None)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(HostError, match="found no Firefox"):
        firefox.find()
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert firefox.find() == firefox.find() == "firefox"
    update, install = commands
    assert update == ["apt-get", "update"]
    assert install[-2:] == ["firefox-esr", "mesa-vulkan-drivers"]


def test_a_wheel_has_a_true_record_and_no_date(monkeypatch, tmp_path):
    """The lock pins the checksum of a wheel that each machine writes for itself."""
    files = {"mine/a, b.py": b"A = 1"}
    first = write_wheel(tmp_path, "mine", "1", files).read_bytes()
    monkeypatch.setattr(time, "time", lambda: 1e9)
    wheel = write_wheel(tmp_path, "mine", "1", files)
    assert wheel.read_bytes() == first
    with WheelFile(wheel) as archive:
        assert archive.read("mine/a, b.py") == b"A = 1"


def test_a_damaged_cache_is_mended(monkeypatch, tmp_path, capsys):
    lock = assets.locked(["iniconfig"])
    monkeypatch.setenv("PYWEB_SCATTER_CACHE", str(tmp_path))

    def fetch():
        folder = assets.cached_folder("mine", lambda draft: (draft / "file").write_text("whole"))
        return [folder / "file", *assets.wheel_files(lock)]

    whole = [path.read_bytes() for path in fetch()]
    for path in fetch():
        os.truncate(path, 3)
    assert [path.read_bytes() for path in fetch()] == whole
    assert capsys.readouterr().err.count("is damaged, and will be replaced") == 2


def test_a_visitor_who_comes_during_the_build_gets_the_site(monkeypatch):
    with create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    visitor = HTTPConnection("127.0.0.1", port, timeout=60)

    def build(folder):
        visitor.request("GET", "/")
        time.sleep(0.2)
        (folder / "index.html").write_text("built")

    def stop(text, flush):
        assert visitor.getresponse().read() == b"built"
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, "build_site", build)
    monkeypatch.setattr(cli, "print", stop, raising=False)
    with pytest.raises(KeyboardInterrupt):
        cli.serve(port)
