import shutil

import pytest

SLOW_FIXTURES = {"chromium", "allure"}
"""A test that uses one of them is left to `make test-slow`, as if it were marked `slow`."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def chromium():
    """The program's path."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return found or pytest.skip("There is no chromium on the PATH, so no page is tested in a browser.")
