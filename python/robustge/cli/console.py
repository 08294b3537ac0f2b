"""Results go to stdout, and everything else to stderr."""

import math
import sys
from collections.abc import Sequence


def say(message: str) -> None:
    """One line. It may quote a user's file, so line breaks and terminal codes are spelled out."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in message), file=sys.stderr, flush=True)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("   ".join(map(str.ljust, row, widths)).rstrip())


def percentage(share: float) -> str:
    return "can't tell" if math.isnan(share) else f"{share:.1%}"
