"""The objectives in plain NumPy, written as the formulas read: the twin that the kernels are tested against.

Every function takes dense n×n weights and returns a value with its gradients.
"""

import math

import numpy as np

from robustge._core.arrays import Array


def h(t: Array, gamma: float) -> tuple[Array, Array]:
    """h(t) = sigmoid((γ+1) t)^(γ/(γ+1)), and its derivative."""
    log_sigmoid = -np.logaddexp(0, -(gamma + 1) * t)
    value = np.exp(gamma / (gamma + 1) * log_sigmoid)
    return value, gamma * value * np.exp(log_sigmoid - (gamma + 1) * t)


def gamma_objective(F: Array, W: Array, W_shuffled: Array, gamma: float) -> tuple[float, Array]:
    """Eq. (1) and its gradient in F."""
    S = F @ F.T
    observed, d_observed = h(W * S, gamma)
    shuffled, d_shuffled = h(-W_shuffled * S, gamma)
    bracket = float(observed.mean() + shuffled.mean())
    dS = (W * d_observed - W_shuffled * d_shuffled) / (-gamma * bracket * S.size)
    return -math.log(bracket) / gamma, 2 * dS @ F


def mean_gamma_objective(F: Array, W: Array, gamma: float) -> tuple[float, Array]:
    """Eq. (1) with its second sum averaged over all shuffles, and its gradient in F."""
    S, distinct = F @ F.T, ~np.eye(len(F), dtype=bool)
    terms, dS = h(W * S, gamma)
    dS *= W
    for w, count in zip(*np.unique(W[distinct], return_counts=True), strict=True):
        shuffled, d_shuffled = h(-w * distinct * S, gamma)
        terms += count / distinct.sum() * shuffled
        dS -= count / distinct.sum() * w * distinct * d_shuffled
    return -math.log(terms.mean()) / gamma, 2 * dS @ F / (-gamma * terms.sum())


def learned_excess(
    F: Array, U: Array, masses: Array, knots: Array, gamma: float, sign: int
) -> tuple[float, Array, Array]:
    """Σ mass (1 - h(±t) / h(0)) / a over i < j, for t = φ(u) s + b(u), with gradients in F and the knots."""
    S, grid = F @ F.T, np.arange(knots.shape[1])
    basis = np.array([np.interp(U, grid, unit) for unit in np.eye(len(grid))])
    phi, b = np.tensordot(knots, basis, 1)
    value, slope = h(sign * (phi * S + b), gamma)
    a = gamma / (gamma + 1)
    dT = -sign * masses * slope / (a * 2**-a)
    d_knots = np.array([(basis * dT * S).sum((1, 2)), (basis * dT).sum((1, 2))]) / 2
    return float((masses * (1 - value / 2**-a)).sum() / (2 * a)), (dT * phi) @ F, d_knots


def ml_objective(F: Array, W: Array, c: float) -> tuple[float, Array, float]:
    """ML-GE, Σ μ - w log μ over i < j with μ = exp(s - c), and its gradients in F and c."""
    mu = np.exp(F @ F.T - c)
    return _over_distinct_pairs(F, mu - W * np.log(mu), mu - W)


def beta_objective(F: Array, W: Array, c: float, beta: float) -> tuple[float, Array, float]:
    """β-GE, Σ μ^(1+β) / (1+β) - w (μ^β - 1) / β over i < j, and its gradients in F and c."""
    mu = np.exp(F @ F.T - c)
    terms = mu ** (1 + beta) / (1 + beta) - W * (mu**beta - 1) / beta
    return _over_distinct_pairs(F, terms, mu**beta * (mu - W))


def _over_distinct_pairs(F: Array, terms: Array, d_log_mu: Array) -> tuple[float, Array, float]:
    upper = np.triu(d_log_mu, 1)
    return float(np.triu(terms, 1).sum()), (upper + upper.T) @ F, -float(upper.sum())
