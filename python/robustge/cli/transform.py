"""`robustge transform`: a saved model's vectors for new vertices, with or without their edges."""

from argparse import Namespace

from robustge._core.messages import Message, Option
from robustge._inputs.graph import Graph
from robustge.cli.arguments import EDGE_FLAGS, ID_FLAGS, given
from robustge.cli.console import say
from robustge.cli.outputs import check_outputs
from robustge.cli.vectors import announce, write_vectors
from robustge.estimator import RobustGE, load
from robustge.readers import read_graph, read_nodes


def run(args: Namespace) -> None:
    check_outputs(args, ["output", "ids"], inputs=["model", "edges", "nodes"])
    if args.edges is None and args.nodes is None:
        raise ValueError("Give the vertices with --nodes, --edges or both.")
    if args.edges is None and (unused := given(args, EDGE_FLAGS)):
        raise ValueError(Message(Option(next(iter(unused))), " needs --edges."))
    model = load(args.model)
    if args.edges is None and not hasattr(model, "n_features_in_"):
        raise ValueError(f"{args.model} was fitted without features, so it needs --edges.")
    graph = _read(args, model)
    ids = announce(graph, args)
    if args.edges and not model.hops_:
        say("This model smooths over 0 hops, so edges move no vector. Fit it with --hops 2 if they should.")
    write_vectors(model.transform(graph), ids, args)


def _read(args: Namespace, model: RobustGE) -> Graph:
    """Read the columns that the model was fitted on, whatever else the files hold."""
    features = getattr(model, "feature_names_in_", None if hasattr(model, "n_features_in_") else [])
    try:
        if args.edges is None:
            return read_nodes(args.nodes, features=features, **given(args, ID_FLAGS))
        return read_graph(args.edges, args.nodes, features=features, **given(args, EDGE_FLAGS | ID_FLAGS))
    except ValueError as error:
        # The model chooses the features here, so the readers' advice on choosing them does not apply.
        if args.nodes is None and Message.of(error).mentions("features"):
            raise ValueError(f"{args.model} was fitted with features: give them with --nodes.") from error
        raise
