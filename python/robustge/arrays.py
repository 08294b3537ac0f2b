"""Array aliases shared by every layer."""

from typing import Any, TypeAlias

import scipy.sparse as sp
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = "sp.csr_array[Any]"
Matrix: TypeAlias = "NDArray[Any] | sp.csr_array[Any]"
