"""Fixtures for the tests of PyTorch."""

import pytest


@pytest.fixture(params=["cpu", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    if request.param == "cuda" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is no CUDA GPU")
    return request.param
