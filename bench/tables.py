"""Markdown tables on stdout, a row at a time."""

import numpy as np


def table(*header):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")


def row(*cells):
    """Numbers get three decimals, and the numbers of one cell a slash between them."""
    texts = [c if isinstance(c, str) else " / ".join(f"{x:.3f}" for x in np.atleast_1d(c)) for c in cells]
    print("| " + " | ".join(texts) + " |", flush=True)
