import pytest

pytest.register_assert_rewrite("frameworks.desks")


def pytest_generate_tests(metafunc):
    if "fault" in metafunc.fixturenames:
        metafunc.parametrize("fault", metafunc.cls.planted())
