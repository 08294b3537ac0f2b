from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real graphs and files beside the checkout; it is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def real_graph(shared):
    """A function from a graph's name to its X, W and classes, and any other arrays that are named."""

    def load(name, *others):
        stored = np.load(next((shared / "data").glob(f"*/{name}.npz")))

        def array(key):
            if f"{key}_data" not in stored:
                return stored.get(key)
            *parts, shape = (stored[f"{key}_{part}"] for part in ("data", "indices", "indptr", "shape"))
            return sp.csr_array(tuple(parts), shape)

        return [array(key) for key in ("x", "w", "y", *others)]

    return load
