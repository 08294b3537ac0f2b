"""The density ratio of edges to unlinked pairs, as a function of their evidence.

If a share ε of the edges fall at random, the ratio is ε + exp(g), where exp(g) is the genuine edges' part.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from robustge._core import kernels, linalg
from robustge._core.arrays import Array

CLIP = 4.0
LINEAR_PENALTY, QUADRATIC_PENALTY = 1.0, 200.0
MAX_NEWTON_STEPS = 25
LOW_SHARE = 0.3
"""Genuine edges are taken to be absent among this share of unlinked pairs, the least likely ones."""
MAX_FALSE_SHARE, MIN_SEPARATION = 0.9, 0.85
FLAT_RISE, FLAT_SEPARATION = 0.15, 0.65
BLOCK_ROWS = 1 << 15


@dataclass(frozen=True, eq=False)
class Ratio:
    """g, a quadratic form in 1 and the standardised evidence. A column whose scale is 0 is ignored."""

    centre: Array
    scale: Array
    form: Array

    def __call__(self, evidence: Array) -> Array:
        return linalg.in_blocks(self._score, evidence, rows=BLOCK_ROWS)[:, 0]

    def _score(self, evidence: Array) -> Array:
        x = self.standardised(evidence)
        return np.asarray(np.einsum("ek,ek->e", kernels.product(x, self.form), x))[:, None]

    def standardised(self, evidence: Array) -> Array:
        x = np.ones((len(evidence), len(self.form)), np.float32)
        x[:, 1:] = ((evidence - self.centre) * self.scale).clip(-CLIP, CLIP)
        return x


def fit_ratio(
    linked: Array, unlinked: Array, columns: list[int], false_share: Array, start: Ratio | None
) -> Ratio:
    """Penalised logistic regression of edges against unlinked pairs, on those `columns` that vary.

    `false_share` holds ε for each edge and then each unlinked pair.
    """
    both = np.concatenate([linked, unlinked])
    size = both.shape[1] + 1
    if start is None:
        start = Ratio(both.mean(axis=0), np.zeros(size - 1, np.float32), np.zeros((size, size), np.float32))
    spread, scale = both.std(axis=0, dtype=np.float64), np.zeros(size - 1, np.float32)
    scale[columns] = ((spread > 1e-4) / (spread + 1e-4))[columns]
    start = Ratio(start.centre, np.where(start.scale > 0, start.scale, scale), start.form)
    x = start.standardised(both).T.copy()
    used = np.flatnonzero(np.append(1, start.scale))
    row, column = (used[index] for index in np.triu_indices(len(used)))
    penalty = np.select([column == 0, row == 0], [1e-3, LINEAR_PENALTY], QUADRATIC_PENALTY)
    form = np.zeros_like(start.form)
    terms = np.ascontiguousarray((x[row] * x[column]).T)
    form[row, column] = _newton(terms, len(linked), false_share, penalty, start.form[row, column])
    return Ratio(start.centre, start.scale, form)


def _newton(terms: Array, edges: int, false_share: Array, penalty: Array, theta: Array) -> Array:
    """Fisher scoring, where the first `edges` rows are the positive class."""
    prior = np.float32(edges / (len(terms) - edges))
    false_odds = prior * false_share.astype(np.float32)

    def evaluate(theta: Array) -> tuple[float, Array, Array]:
        genuine = prior * np.exp((terms @ theta.astype(np.float32)).clip(-40, 40))
        odds = genuine + false_odds
        loss = np.log1p(odds).sum(dtype=float) - np.log(odds[:edges]).sum(dtype=float)
        return float(loss + penalty @ theta**2 / 2), odds, genuine / odds

    loss, odds, trust = evaluate(theta)
    for _ in range(MAX_NEWTON_STEPS):
        residual = -odds / (1 + odds)
        curvature = -residual / (1 + odds) * trust**2
        residual[:edges] += 1
        hessian = linalg.gram(terms, terms * curvature[:, None]) + np.diag(penalty)
        gradient = (residual * trust) @ terms - penalty * theta
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1:  # What is left to gain is within the sampling noise.
            break
        for _ in range(20):
            if (trial := evaluate(theta + step))[0] < loss:
                break
            step /= 2
        theta, (loss, odds, trust) = theta + step, trial
    return theta


def false_counts(linked: Array, unlinked: Array, low_share: float = LOW_SHARE) -> Array:
    """How many false edges each edge stands for, by its score. The mean is ε."""
    threshold = np.quantile(unlinked, low_share)
    return np.asarray((linked <= threshold) / np.mean(unlinked <= threshold))


def separation(linked: Array, unlinked: Array, share: float) -> float:
    """The AUC of the genuine edges alone against unlinked pairs, less about two standard errors."""
    return 0.5 + (auc(linked, unlinked) - 0.5 - 0.5 / math.sqrt(len(linked))) / max(1 - share, 1e-3)


def is_identified(linked: Array, unlinked: Array, share: float) -> bool:
    """Whether the edges fall clearly into a random part and a genuine one."""
    standard_error = share * math.sqrt((1 / LOW_SHARE - 1) * (1 / len(linked) + 1 / len(unlinked)))
    if share > min(MAX_FALSE_SHARE, 1 - 4 * standard_error):
        return False
    # With two or three communities many unlinked pairs look genuine, but the ratio is flat below them.
    rise = false_counts(linked, unlinked, 0.45).mean() - false_counts(linked, unlinked, 0.2).mean()
    needed = FLAT_SEPARATION if rise < FLAT_RISE * (1 - share) else MIN_SEPARATION
    return separation(linked, unlinked, share) > needed


def centred_ranks(linked: Array, unlinked: Array) -> Array:
    """The share of unlinked pairs that each edge outscores, less a half."""
    ordered = np.sort(unlinked)
    below, up_to = np.searchsorted(ordered, linked), np.searchsorted(ordered, linked, "right")
    return np.asarray((below + up_to) / (2 * len(ordered)) - 0.5)


def auc(linked: Array, unlinked: Array, weights: Array | None = None) -> float:
    """The chance that an edge outscores an unlinked pair. A negative weight counts the other way."""
    weights = np.ones(len(linked)) if weights is None else weights
    return float(0.5 + (weights * centred_ranks(linked, unlinked)).sum() / max(np.abs(weights).sum(), 1e-30))


def trust_from(g: Array, false_density: Array) -> Array:
    """The chance that an edge is genuine. It is never exactly 0, which a sparse matrix would lose."""
    return np.asarray(expit(g - np.log(false_density)).clip(min=1e-30), np.float32)
