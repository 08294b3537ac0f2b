"""How likely each edge is to be genuine, and when the graph can't tell."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.pairs import pair_count
from robustge._core.ties import typical_ties
from robustge._judging.evidence import AGREED_FEATURES, COLUMNS, DEGREES
from robustge._judging.folds import Trial
from robustge._judging.ratio import Ratio, trust_from
from robustge._judging.rings import in_rings
from robustge._judging.spam import spam_rates

MIN_EDGES = 50
MAX_DEGREE_GAP, MIN_FEATURE_SEPARATION = 0.15, 0.7
SECOND_ROUND_SHARE = 0.05
RING_RATE = 100
"""How much denser than the graph as a whole a ring's false edges are taken to be."""
TREE_LIKE_DEGREE = 3.7
"""Below this mean degree, many genuine edges lie on no short cycle: only features can vouch for them."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """Trust per edge, the false share (NaN if the graph can't tell), and the ratio that scores links.

    `looks_random` marks a graph whose edges follow degree but hardly the features.
    """

    trust: Array
    contamination: float = math.nan
    link_ratio: Ratio | None = None
    looks_random: bool = False


def no_verdict(edges: Edges, link_ratio: Ratio | None = None, looks_random: bool = False) -> Verdict:
    return Verdict(np.ones(len(edges), np.float32), math.nan, link_ratio, looks_random)


def judge(
    edges: Edges,
    Z: Array | None,
    rng: np.random.Generator,
    report: Callable[[str, int, int], None] = lambda *_: None,
) -> Verdict:
    # Where most pairs are linked, a link between unlike vertices is no sign of a fault.
    if not MIN_EDGES <= len(edges) <= pair_count(edges.n) / 2:
        return no_verdict(edges)
    spam = spam_rates(edges, Z, rng)
    spam_rate = spam[edges.i] + spam[edges.j]
    spam_rate[in_rings(edges, Z, spam_rate == 0, rng.spawn(1)[0])] = RING_RATE
    ordinary = int(np.count_nonzero(spam_rate == 0))
    if ordinary < MIN_EDGES:
        return no_verdict(edges)
    trial, ties = Trial(edges, Z, np.flatnonzero(spam_rate == 0), rng), typical_ties(edges.weights)
    ties *= spam_rate == 0
    trial.gather(ties, partial(report, "judging edges"))

    columns = list(range(COLUMNS))
    found = first = trial.estimate(columns)
    if Z is not None:
        similarities = [column for column in columns if column not in DEGREES]
        stricter = trial.estimate(similarities)
        # Many edges have only their ends' degrees for them. They are false if the rest follow the features.
        if stricter.share - first.share > MAX_DEGREE_GAP * max(1 - first.share, 1 / 3):
            if trial.separation(AGREED_FEATURES, stricter.share) < MIN_FEATURE_SEPARATION:
                return no_verdict(edges, first.ratio, looks_random=True)
            columns, found = similarities, stricter
    genuine_degree = 2 * (1 - found.share) * ordinary / np.count_nonzero(np.diff(edges.W.indptr))
    if not found.is_identified or (Z is None and genuine_degree < TREE_LIKE_DEGREE):
        return no_verdict(edges, first.ratio)

    false_density = spam_rate * np.float32(len(edges) / ordinary)
    false_density += found.band_shares.astype(np.float32)[trial.bands]
    ratio = trial.fit(columns, found.band_shares, found.ratio)
    trust = trust_from(ratio(trial.linked), false_density)
    if found.share > SECOND_ROUND_SHARE:
        # The shares stay: this round's evidence has seen each edge through its neighbours' trust.
        trial.gather(ties * trust, partial(report, "judging again"))
        ratio = trial.fit(columns, found.band_shares, ratio)
        trust = trust_from(ratio(trial.linked), false_density)
    false_edges = found.share * ordinary + float((1 - trust[spam_rate > 0]).sum(dtype=np.float64))
    return Verdict(trust, false_edges / len(edges), ratio)
