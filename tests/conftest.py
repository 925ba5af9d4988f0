import pytest
import safari
from hypothesis import HealthCheck, settings

from pyweb_scatter.planner import render
from pyweb_scatter.planner.plan import Kernel

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--rounds", type=int, default=1, help="how often to repeat tests that could show a race"
    )


@pytest.fixture(scope="session")
def rounds(pytestconfig):
    return pytestconfig.getoption("rounds")


@pytest.fixture(autouse=True)
def kernels_suit_safari(request):
    """Looks over every kernel that a test renders, on the desktop or in the browser."""
    rendered = []

    def recorded(*fields):
        rendered.append(Kernel(*fields))
        return rendered[-1]

    in_browser = "webgpu" in request.fixturenames or request.node.get_closest_marker("webgpu")
    browser = request.getfixturevalue("webgpu") if in_browser else None
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("webgpu"):  # A patch would have to travel.
            patch.setattr(render, "Kernel", recorded)
        yield
    assert not safari.faults_in_kernels(rendered)
    assert not (browser and browser.call(safari.faults_on_the_device))
