"""What `embed` and `transform` both do before and after they compute vectors."""

from argparse import Namespace

from robustge import writers
from robustge._core.arrays import Array
from robustge._core.messages import counted
from robustge._inputs.graph import Graph
from robustge.cli.console import say


def announce(graph: Graph, args: Namespace) -> Array:
    """Say what was read, and return the ids once it is clear that the output can hold them."""
    assert graph.ids is not None
    features = "no features" if graph.X is None else counted(graph.X.shape[1], "feature")
    vertices, edges = counted(len(graph.ids), "vertex", "vertices"), counted(graph.W.nnz // 2, "edge")
    for note in *graph.notes, f"Read {vertices}, {edges} and {features}.":
        say(note)
    if writers.vector_format(args.output, graph.ids) == "npy" and args.ids is None:
        say("An .npy file holds no ids: --ids FILE lists its rows' vertices.")
    return graph.ids


def write_vectors(vectors: Array, ids: Array, args: Namespace) -> None:
    writers.write_embedding(args.output, vectors, ids)
    if args.ids:
        writers.write_ids(args.ids, ids)
    say(f"Wrote {counted(len(vectors), 'vector')} of {counted(vectors.shape[1], 'number')} to {args.output}.")
