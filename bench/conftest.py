import time

import pytest


@pytest.fixture(autouse=True)
def _idle_pools():
    """Let the previous contestant's threads stop spinning."""
    time.sleep(0.3)
