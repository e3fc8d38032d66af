import pytest

pytest.importorskip("gymnasium", reason="needs the extra 'rl'")
