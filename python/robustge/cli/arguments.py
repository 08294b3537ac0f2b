"""The commands' flags. This imports nothing heavy, so that --help is instant."""

import csv
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias

from robustge._core.messages import Option

Flags: TypeAlias = dict[str, tuple[str, str, dict[str, Any]]]
"""For each option in Python: its flag, its help, and the rest of `add_argument`'s arguments."""


def _count(lowest: int, word: str | None = None) -> Callable[[str], int | str]:
    def convert(text: str) -> int | str:
        if text != word and not (text.isdecimal() and int(text) >= lowest):
            raise ArgumentTypeError(
                f"{text!r} is not {f'{word} or ' if word else ''}an integer of at least {lowest}"
            )
        return text if text == word else int(text)

    return convert


def _names(text: str) -> list[str]:
    return next(csv.reader(text.splitlines(), skipinitialspace=True), [])


def _widths(text: str) -> tuple[int, ...]:
    return tuple(int(_count(1)(width)) for width in _names(text))


_COLUMN, _NUMBER = {"metavar": "COLUMN"}, {"type": float, "metavar": "X"}
_POSITIVE: dict[str, Any] = {"type": _count(1), "metavar": "N"}
_NATURAL: dict[str, Any] = _POSITIVE | {"type": _count(0)}

EDGE_FLAGS: Flags = {
    "source": ("--source", "the edges' first ends, by name or, without a header, position from 1", _COLUMN),
    "target": ("--target", "the edges' second ends", _COLUMN),
    "weight": ("--weight", "the column or attribute of weights, or 'none'", _COLUMN),
    "negative": ("--negative", "what to do with negative weights", {"choices": ["error", "drop", "abs"]}),
    "bipartite": ("--bipartite", "keep the ids of sources and targets apart", {"action": "store_true"}),
}
ID_FLAGS: Flags = {"id_column": ("--id-column", "the node table's ids", _COLUMN)}
NODE_FLAGS: Flags = ID_FLAGS | {
    "features": (
        "--features",
        "columns or vertex attributes, or '' for none (default: the node table's numbers and booleans)",
        {"type": _names, "action": "extend", "metavar": "A,B"},
    ),
    "labels": ("--labels", "known classes, to score the result; the fit never sees them", _COLUMN),
}
FIT_FLAGS: Flags = {
    "n_components": ("--dimensions", "the vectors' width", _POSITIVE),
    "gamma": ("--gamma", "the larger it is, the less an unlikely pair counts", _NUMBER),
    "method": ("--method", "the paper's loss, or one of its baselines", {"choices": ["gamma", "beta", "ml"]}),
    "beta": ("--beta", "the power of --method beta", _NUMBER),
    "weight_model": ("--weight-model", "how weights enter", {"choices": ["auto", "linear", "learned"]}),
    "raw_features": (
        "--raw-features",
        "give the features to the network unreduced",
        {"action": "store_true"},
    ),
    "trust": ("--no-trust", "take every edge as genuine", {"action": "store_false"}),
    "hops": ("--hops", "how far to smooth along trusted edges", {"type": _count(0, "auto"), "metavar": "N"}),
    "hidden": ("--hidden", "the hidden layers' widths, or '' for none", {"type": _widths, "metavar": "N,N"}),
    "max_steps": ("--max-steps", "the most training steps", _NATURAL),
    "learning_rate": ("--learning-rate", "Adam's step size", _NUMBER),
    "weight_decay": ("--weight-decay", "the L2 penalty", _NUMBER),
    "checkpoint": (
        "--checkpoint",
        "save progress here, and resume from it if it exists",
        {"metavar": "FILE"},
    ),
    "random_state": ("--seed", "the random seed", _NATURAL),
    "n_jobs": ("--jobs", "the fit's threads (default: every core); they don't change the result", _POSITIVE),
}


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = _Parser(prog="robustge", description="Embed a graph's vertices, and find its false edges.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_arguments in [
        ("demo", "Fit and score a generated graph with false edges.", _demo),
        ("embed", "Fit a graph from files, and write its vectors.", _embed),
        ("transform", "Apply a saved model to new vertices.", _transform),
        ("reproduce", "Run the paper's experiment, with controls.", _reproduce),
    ]:
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser.parse_args(argv)


def given(args: Namespace, flags: Flags) -> dict[str, Any]:
    """The options that the user set. The library holds the defaults."""
    return {name: value for name, value in vars(args).items() if name in flags}


def as_flag(option: Option) -> str:
    """An option of the library's, as the command line spells it."""
    flags = {name: flag for name, (flag, _, _) in (EDGE_FLAGS | NODE_FLAGS | FIT_FLAGS).items()}
    if (flag := (flags | {"graph": "--edges"}).get(option.name)) is None:
        return str(option)
    return f"{flag} {option.value}" if isinstance(option.value, str) else flag


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"robustge: error: {message}. See '{self.prog} --help'.\n")


def _demo(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--vertices", type=_count(100), default=100_000, metavar="N", help="the size (default: %(default)s)")
    add("--seed", **_NATURAL, default=0, help="the random seed")
    add("--report", metavar="FILE", help="write an HTML report")


def _embed(parser: ArgumentParser) -> None:
    parser.add_argument("edges", metavar="EDGES", help="an edge list, a matrix or a graph file")
    _add_files(parser)
    add = parser.add_argument
    add("--clusters", metavar="FILE", help="write each vertex's cluster")
    add("--n-clusters", **_POSITIVE, help="how many (default: the best silhouette from 2 to 30)")
    add("--edge-trust", metavar="FILE", help="write each edge's trust, the most suspect first")
    add("--model", metavar="FILE", help="save the model, for 'robustge transform'")
    add("--report", metavar="FILE", help="write an HTML report")
    _add_group(parser, "reading", EDGE_FLAGS | NODE_FLAGS)
    _add_group(parser, "fitting", FIT_FLAGS)


def _transform(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from 'robustge embed --model'")
    parser.add_argument("--edges", metavar="FILE", help="the vertices' edges, best with the fitted ones too")
    _add_files(parser)
    _add_group(parser, "reading", EDGE_FLAGS | ID_FLAGS)


def _reproduce(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seeds", type=_count(2), default=20, metavar="N", help="graphs per set-up (default: %(default)s)")
    add("--plot", metavar="FILE", help="save the table as a chart: .png, .svg or .pdf")


def _add_files(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--nodes", metavar="FILE", help="a table with one row of features per vertex")
    add(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="the vectors: .csv, .tsv, .parquet, .npy or .vec",
    )
    add("--ids", metavar="FILE", help="write the ids in the vectors' order, which .npy cannot hold")


def _add_group(parser: ArgumentParser, title: str, flags: Flags) -> None:
    group = parser.add_argument_group(title)
    for name, (flag, summary, details) in flags.items():
        group.add_argument(flag, dest=name, default=SUPPRESS, help=summary, **details)
