import pytest
from analyse.stores import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "results")
