"""`robustge demo`: fit a generated graph with false edges, and score it beside two controls."""

import time
from argparse import Namespace

import numpy as np
from sklearn.metrics import roc_auc_score

from robustge.cli.console import percentage, print_table, say
from robustge.cli.outputs import check_outputs
from robustge.datasets import add_false_edges, planted_partition
from robustge.estimator import fit
from robustge.evaluation import SCORE_NAMES, evaluate
from robustge.report import write_report
from robustge.writers import rank_edges

SCORED_VERTICES = 20_000


def run(args: Namespace) -> None:
    check_outputs(args, ["report"])
    rng = np.random.default_rng(args.seed)
    X, genuine, labels = planted_partition(args.vertices, random_state=rng)
    W, is_false = add_false_edges(genuine, random_state=rng)
    say(
        f"Generated {len(X):,} vertices in {labels.max() + 1} clusters, with {X.shape[1]} noisy features "
        f"and {W.nnz // 2:,} edges. Fitting with and without trust."
    )
    # Clusters fall on the vertices at random, so the first ones are a fair sample.
    scored = slice(SCORED_VERTICES)
    scores, seconds = {"features alone": evaluate(X[scored], labels[scored], repeats=1)}, [""]
    for name, trust in ("trust=False", False), ("defaults", True):
        started = time.perf_counter()
        model = fit(X, W, trust=trust, random_state=args.seed)
        seconds.append(f"{time.perf_counter() - started:.1f} s")
        scores[name] = evaluate(model.embedding_[scored], labels[scored], repeats=1)
    if args.report:
        names = np.strings.add("community ", labels.astype(str))
        write_report(args.report, model, labels=names, scores=scores["defaults"], title="A generated graph")
        say(f"Wrote {args.report}.")

    rows = [[name, *(f"{s:.3f}" for s in scores[name]), t] for name, t in zip(scores, seconds, strict=True)]
    print_table([["", *SCORE_NAMES, "fit"], *rows])
    print()
    i, j, edge_trust = rank_edges(model.edge_trust_)
    print_table(
        [
            ("false edges, estimated", percentage(model.contamination_)),
            ("false edges, true", percentage(is_false.nnz / W.nnz)),
            ("edge AUC", f"{roc_auc_score(is_false[i, j], -edge_trust):.3f}"),
        ]
    )
