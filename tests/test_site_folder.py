"""Building the site again touches only the files that a build wrote."""

import pytest

from pyweb_scatter.host import HostError, site
from pyweb_scatter.host.site.folder import replacing

RECORD = ".pyweb-scatter-site"
USERS = {".git/HEAD": "ref", "CNAME": "name", "js/mine.js": "js", "notebook/files/a.ipynb": "{}"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def publish(folder, files):
    with replacing(folder) as draft:
        write(draft, files)


def test_a_real_build_keeps_the_users_files(tmp_path):
    site.build(tmp_path)
    write(tmp_path, USERS)
    site.build(tmp_path)
    assert {name: (tmp_path / name).read_text() for name in USERS} == USERS
    assert (tmp_path / "runner.html").exists()


def test_our_stale_files_and_their_folders_go(tmp_path):
    publish(tmp_path, {"index.html": "old", "js/old.js": "", "old/deep/file": ""})
    write(tmp_path, USERS)
    publish(tmp_path, {"index.html": "new"})
    assert read(tmp_path) == USERS | {"index.html": "new"}
    assert not (tmp_path / "old").exists()


@pytest.mark.parametrize("name", ["manual/index.html", "manual", "manual/index.html/notes"])
def test_a_users_file_in_the_way_stops_the_build(tmp_path, name):
    before = {"index.html": "old", name: "mine"}
    write(tmp_path, before | {RECORD: "index.html\n"})
    with pytest.raises(HostError, match=r"manual.* is not ours"):
        publish(tmp_path, {"index.html": "new", "manual/index.html": "new"})
    assert read(tmp_path) == before


def test_a_failed_build_leaves_the_earlier_site(tmp_path):
    publish(tmp_path, {"index.html": "old"})
    with pytest.raises(HostError), replacing(tmp_path) as draft:
        write(draft, {"index.html": "new"})
        raise HostError("a download failed")
    assert read(tmp_path) == {"index.html": "old"}


def test_nothing_outside_the_folder_is_touched(tmp_path):
    folder, outside = tmp_path / "site", tmp_path / "outside"
    write(outside, {"file": "mine"})
    write(folder, {RECORD: f"../outside/file\n{outside / 'file'}\nlink/file\n"})
    (folder / "link").symlink_to(outside)
    publish(folder, {"index.html": ""})
    with pytest.raises(HostError, match="link is not ours"):
        publish(folder, {"link/file": "ours"})
    assert read(outside) == {"file": "mine"}
