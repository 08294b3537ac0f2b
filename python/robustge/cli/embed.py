"""`robustge embed`: from a graph's files to vectors, clusters, edge trust, a model and a report."""

import math
import time
from argparse import Namespace
from pathlib import Path

from robustge import evaluation, writers
from robustge._inputs.graph import Graph
from robustge.cli.arguments import EDGE_FLAGS, FIT_FLAGS, NODE_FLAGS, given
from robustge.cli.console import percentage, print_table, say
from robustge.cli.outputs import check_outputs
from robustge.cli.vectors import announce, write_vectors
from robustge.estimator import fit
from robustge.readers import read_graph
from robustge.report import write_report

OUTPUTS = ["output", "ids", "clusters", "edge_trust", "model", "report", "checkpoint"]


def run(args: Namespace) -> None:
    check_outputs(args, OUTPUTS, inputs=["edges", "nodes"])
    if args.n_clusters and not (args.clusters or args.report):
        raise ValueError("--n-clusters needs --clusters FILE or --report FILE.")
    graph = read_graph(args.edges, args.nodes, **given(args, EDGE_FLAGS | NODE_FLAGS))
    ids = announce(graph, args)
    if (args.n_clusters or 0) > len(ids):
        raise ValueError(f"--n-clusters is {args.n_clusters}, but there are only {len(ids):,} vertices.")
    if graph.labels is not None and len(evaluation.encode_labels(graph.labels)[1]) < 2:
        raise ValueError(f"--labels needs two classes or more, but '{args.labels}' has fewer.")

    options = given(args, FIT_FLAGS)
    if options.pop("raw_features", False):
        options["features"] = "raw"
    started = time.perf_counter()
    model = fit(Graph(graph.X, graph.W, ids, graph.feature_names), **options)
    say(f"Fitted in {time.perf_counter() - started:.1f} s.")

    # The model goes first: should a later write fail, the fit is not lost.
    if args.model:
        model.save(args.model)
    write_vectors(model.embedding_, ids, args)
    if args.edge_trust:
        writers.write_edge_trust(args.edge_trust, model.edge_trust_, ids)
        if math.isnan(model.contamination_):
            say(f"The model can't tell which edges are false, so every trust in {args.edge_trust} is 1.")
    results, clusters, scores = [("false edges, estimated", percentage(model.contamination_))], None, None
    if args.clusters or args.report:
        clusters = evaluation.cluster(model.embedding_, args.n_clusters)
        results.append(("clusters", str(clusters.max() + 1)))
        if args.clusters:
            writers.write_clusters(args.clusters, clusters, ids)
    if graph.labels is not None:
        scores = evaluation.evaluate(model.embedding_, graph.labels)
        results += zip(evaluation.SCORE_NAMES, (f"{score:.3f}" for score in scores), strict=True)
    if args.report:
        title = Path(args.edges).name
        write_report(args.report, model, clusters=clusters, labels=graph.labels, scores=scores, title=title)
    print_table(results)
