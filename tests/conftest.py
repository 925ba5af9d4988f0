import pytest
from hypothesis import HealthCheck, settings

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
