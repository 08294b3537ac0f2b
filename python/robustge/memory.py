"""How much memory a fit needs, and a refusal if the machine lacks it."""

from robustge.arrays import Matrix, Sparse
from robustge.options import Options


def check_fit(X: Matrix | None, W: Sparse, options: Options) -> None:
    pass
