import pytest

from pyweb_scatter.host import server, site
from pyweb_scatter.host.browser import find


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """The whole site, one level below the server's root."""
    folder = tmp_path_factory.mktemp("root") / "some path"
    return site.build(folder, peers=True, notebook=site.can_build_notebook())


@pytest.fixture(scope="session")
def site_url(site_folder):
    with server.serve(site_folder.parent) as url:
        yield url + "some%20path/"


@pytest.fixture
def new_page(webgpu):
    """Opens pages that must not throw, and must not ask for anything beyond loopback."""
    contexts, problems = [], []

    def note_request(request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            problems.append(request.url)

    def open_page(url, browser=webgpu.runtime.browser, **options):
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


@pytest.fixture(scope="session")
def plain_browser(webgpu):
    """Chromium with its GPU off, which leaves it no adapter."""
    chromium = webgpu.runtime.browser.browser_type
    with chromium.launch(executable_path=find(chromium), args=["--disable-gpu"]) as browser:
        yield browser
