import installed
import pytest

from pyweb_scatter.host import server, site
from pyweb_scatter.host.browser import find, launch


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """The whole site, one level below the server's root."""
    folder = tmp_path_factory.mktemp("root") / "some path"
    return site.build(folder, pages=True, peers=True, notebook=site.can_build_notebook())


@pytest.fixture(scope="session")
def site_url(site_folder):
    with server.serve(site_folder.parent) as url:
        yield url + "some%20path/"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return installed.build_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="session")
def programs(wheel, tmp_path_factory):
    """The programs of a user's environment, which has the usual plugins for async tests."""
    folder = tmp_path_factory.mktemp("environment")
    return installed.install(folder, f"{wheel}[host]", "pytest-asyncio", "anyio")


@pytest.fixture(scope="module")
def chromium():
    with launch() as browser:
        yield browser


def pages(chromium):
    """Opens pages that must not throw, and must not ask for anything beyond loopback."""
    contexts, problems = [], []

    def note_request(request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            problems.append(request.url)

    def open_page(url, browser=chromium, **options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(120_000)
        context.on("request", note_request)
        context.on("weberror", lambda error: problems.append(error.error))
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


new_page = pytest.fixture(pages, name="new_page")
new_shared_page = pytest.fixture(pages, name="new_shared_page", scope="module")


@pytest.fixture(scope="module")
def plain_browser(chromium):
    """Chromium with neither a GPU nor a software renderer, which leaves it no adapter."""
    kind, flags = chromium.browser_type, ["--disable-gpu", "--disable-software-rasterizer"]
    with kind.launch(executable_path=find(kind), args=flags) as browser:
        yield browser
