"""How likely each edge is to be genuine, judged by evidence that has not seen it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from robustge import linalg
from robustge.arrays import Array
from robustge.directions import FOLDS, Agreement, draw_folds
from robustge.edges import Edges
from robustge.evidence import DEGREE_COLUMNS, FEATURE_DIRECTIONS, MAX_NEIGHBOUR_DEGREE, Evidence
from robustge.ratio import Ratio, auc, false_share, fit_ratio, trust_from
from robustge.weights import typical_ties

Report = Callable[[str, int, int], None]

MIN_PAIRS, MAX_PAIRS = 5_000, 25_000
"""Bounds on the unlinked pairs, and a cap on the edges, that the ratio is fitted on."""
MIN_EDGES = 50
SECOND_ROUND_SHARE = 0.05
MAX_FALSE_SHARE = 0.9
MIN_SEPARATION = 0.85
MAX_DEGREE_GAP, MIN_SIMILARITY_SEPARATION = 0.15, 0.9


@dataclass(frozen=True, eq=False)
class Verdict:
    """Trust per edge, the false share (NaN if the graph can't tell), and the ratio that scores links."""

    trust: Array
    contamination: float
    link_ratio: Ratio | None = None


def no_verdict(edges: Edges, link_ratio: Ratio | None = None) -> Verdict:
    return Verdict(np.ones(len(edges), np.float32), math.nan, link_ratio)


def judge(
    edges: Edges, Z: Array | None, rng: np.random.Generator, report: Report = lambda *_: None
) -> Verdict:
    if len(edges) < MIN_EDGES:
        return no_verdict(edges)
    trial = _Trial(edges, Z, rng)
    if len(trial.unlinked_folds) < MIN_PAIRS // 2:
        return no_verdict(edges)
    ties = typical_ties(edges.weights)
    trial.gather(ties, partial(report, "judging edges"))
    everything = np.ones(trial.linked.shape[1], bool)
    similarity = np.append(everything[: -1 - DEGREE_COLUMNS], [False] * DEGREE_COLUMNS + [True])

    used, first = everything, trial.estimate(everything)
    link_ratio, by_similarity = first.ratio, trial.estimate(similarity)
    needed_separation = MIN_SEPARATION
    # Edges that only their ends' degrees vouch for come from popular vertices or from spammers.
    if by_similarity.share - first.share > MAX_DEGREE_GAP * (1 - first.share):
        used, first, needed_separation = similarity, by_similarity, MIN_SIMILARITY_SEPARATION
    if first.share > MAX_FALSE_SHARE or first.separation < needed_separation:
        return no_verdict(edges, link_ratio)

    share = max(first.share, 1 / len(edges))
    ratio = trial.fit(used, share, first.ratio)
    if share > SECOND_ROUND_SHARE:
        # The share stays: this round's evidence has seen each edge through its neighbours' trust.
        trial.gather(ties * trust_from(ratio(trial.linked), share), partial(report, "judging again"))
        ratio = trial.fit(used, share, ratio)
    return Verdict(trust_from(ratio(trial.linked), share), first.share, ratio)


@dataclass(frozen=True, eq=False)
class _Estimate:
    """`separation` is the AUC of the genuine edges alone against unlinked pairs, less its uncertainty."""

    ratio: Ratio
    share: float
    separation: float


class _Trial:
    """Edges and unlinked pairs in folds, each with the evidence of the other folds and then its weight."""

    linked: Array
    unlinked: Array

    def __init__(self, edges: Edges, Z: Array | None, rng: np.random.Generator) -> None:
        self.edges, self.Z, self.rng = edges, Z, rng
        self.i, self.j = edges.non_edges(min(max(len(edges), MIN_PAIRS), MAX_PAIRS), rng)
        self.folds, self.unlinked_folds = draw_folds(len(edges), rng), draw_folds(len(self.i), rng)
        self.sample = linalg.sample_rows(len(edges), rng, MAX_PAIRS)

    def gather(self, ties: Array, report: Callable[[int, int], None]) -> None:
        edges, Z, rng = self.edges, self.Z, self.rng
        agreement = None if Z is None else Agreement.measure(Z, edges, ties, self.folds, rng)
        for fold in range(FOLDS):
            report(fold, FOLDS)
            held, others = np.flatnonzero(self.folds == fold), np.flatnonzero(self.unlinked_folds == fold)
            A = edges.matrix(np.where(self.folds == fold, 0, ties)).copy()
            A.eliminate_zeros()
            directions = agreement and agreement.shared_directions(FEATURE_DIRECTIONS, fold)
            evidence = Evidence(A, Z, directions, is_crowded(edges), rng)
            of_unlinked = evidence(self.i[others], self.j[others])
            if not hasattr(self, "linked"):
                self._allocate(of_unlinked.shape[1], ties)
            self.unlinked[others, :-1], self.linked[held, :-1] = of_unlinked, evidence(*edges.ends(held))
            del A, evidence

    def _allocate(self, columns: int, ties: Array) -> None:
        self.linked, self.unlinked = (
            np.empty((len(folds), columns + 1), np.float32) for folds in (self.folds, self.unlinked_folds)
        )
        # As in eq. (1), the unlinked pairs get shuffled weights.
        self.linked[:, -1] = np.log(ties + np.float32(1e-3))
        self.unlinked[:, -1] = self.rng.choice(self.linked[:, -1], len(self.unlinked))

    def fit(self, used: Array, share: float, start: Ratio | None) -> Ratio:
        varies = np.append(used[:-1], np.ptp(self.unlinked[:, -1]) > 0)
        return fit_ratio(self.linked[self.sample], self.unlinked, varies, share, start)

    def estimate(self, used: Array) -> _Estimate:
        ratio = self.fit(used, 0.0, None)
        linked, unlinked = ratio(self.linked[self.sample]), ratio(self.unlinked)
        share = false_share(linked, unlinked)
        above_chance = auc(linked, unlinked) - 0.5 - 0.5 / math.sqrt(len(linked))
        return _Estimate(ratio, share, 0.5 + above_chance / max(1 - share, 1e-3))


def is_crowded(edges: Edges) -> bool:
    return 2 * len(edges) > MAX_NEIGHBOUR_DEGREE * edges.n
