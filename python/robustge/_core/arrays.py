"""Array aliases shared by every layer."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

if TYPE_CHECKING:
    Array: TypeAlias = NDArray[Any]
    Sparse: TypeAlias = sp.csr_array[Any]
else:  # Older SciPy has no subscripts.
    Array, Sparse = np.ndarray, sp.csr_array
Matrix: TypeAlias = Array | Sparse
