import pytest

from tests.core.cpu.bench import Bench
from tests.core.cpu.twins import ALL


@pytest.fixture(params=[0, ALL], ids=["exact", "fast"])
def bench(request):
    return Bench(request.param)
