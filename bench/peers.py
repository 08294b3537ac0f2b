"""Eq. (1) in NumPy and PyTorch at their best: float32, BLAS products, no Python loops, W* ready-made."""

import numpy as np
import scipy.sparse as sp
import torch


def numpy_h(t, gamma):
    """h(t) and its derivative, from vectorised ufuncs only: np.logaddexp is several times slower."""
    z = (gamma + 1) * t
    log_sigmoid = np.minimum(z, 0) - np.log1p(np.exp(-np.abs(z)))
    value = np.exp(gamma / (gamma + 1) * log_sigmoid)
    return value, gamma * value * np.exp(log_sigmoid - z)


def numpy_dense(F, W, W_shuffled, gamma):
    S = F @ F.T
    observed, d_observed = numpy_h(W * S, gamma)
    shuffled, d_shuffled = numpy_h(-W_shuffled * S, gamma)
    bracket = float(observed.mean() + shuffled.mean())
    dF = (W * d_observed - W_shuffled * d_shuffled) @ F
    return -np.log(bracket) / gamma, dF * (-2 / (gamma * bracket * S.size))


def edge_lists(W, W_shuffled):
    """Each undirected edge once, as upper triangles with their rows spelled out."""
    uppers = [sp.triu(matrix, format="csr") for matrix in (W, W_shuffled)]
    return [(upper, upper.tocoo().row) for upper in uppers]


def numpy_edges(F, edges, gamma):
    n, h0 = len(F), 2 ** (-gamma / (gamma + 1))
    excess, dF = 0.0, 0
    for sign, (upper, rows) in zip((1, -1), edges, strict=True):
        scores = np.einsum("ek,ek->e", F.take(rows, 0), F.take(upper.indices, 0))
        value, slope = numpy_h(sign * upper.data * scores, gamma)
        G = sp.csr_array((sign * upper.data * slope, upper.indices, upper.indptr), shape=upper.shape)
        excess, dF = excess + (value - h0).sum(dtype=float), dF + G @ F + G.T @ F
    bracket = float(2 * h0 + 2 * excess / n**2)
    return -np.log(bracket) / gamma, dF * (-2 / (gamma * bracket * n**2))


def torch_h(t, gamma):
    return torch.exp(gamma / (gamma + 1) * torch.nn.functional.logsigmoid((gamma + 1) * t))


def torch_dense(F, W, W_shuffled, gamma):
    S = F @ F.T
    return -torch.log((torch_h(W * S, gamma) + torch_h(-W_shuffled * S, gamma)).mean()) / gamma


def torch_edge_lists(W, W_shuffled):
    return [
        (torch.tensor(rows).long(), torch.tensor(upper.indices).long(), torch.tensor(upper.data))
        for upper, rows in edge_lists(W, W_shuffled)
    ]


def torch_edges(F, edges, gamma):
    h0 = 2 ** (-gamma / (gamma + 1))
    excess = sum(
        (torch_h(sign * w * (F.index_select(0, i) * F.index_select(0, j)).sum(1), gamma) - h0).sum()
        for sign, (i, j, w) in zip((1, -1), edges, strict=True)
    )
    return -torch.log(2 * h0 + 2 * excess.double() / len(F) ** 2) / gamma


def torch_value_and_gradient(objective, F, *arguments):
    F = torch.from_numpy(F).requires_grad_()
    J = objective(F, *arguments)
    J.backward()
    return J.item(), F.grad.numpy()


def torch_step(X, W, batch_size, gamma=1.0):
    """A call that takes one Adam step of eq. (1) with a 128-32 MLP. Whole graphs get a ready-made W*."""
    order = np.random.default_rng(0).permutation(len(X))
    if isinstance(W, np.ndarray):
        objective, graph = torch_dense, (torch.tensor(W), torch.tensor(W[order][:, order]))
    else:
        objective, graph = torch_edges, (torch_edge_lists(W, W[order][:, order]),)
    X = torch.tensor(X)
    f = torch.nn.Sequential(torch.nn.Linear(X.shape[1], 128), torch.nn.ReLU(), torch.nn.Linear(128, 32))
    adam = torch.optim.Adam(f.parameters(), 0.01, weight_decay=1e-4, fused=True)

    def batch_loss():
        """As in robustge: the edges' ends, a pool of as many vertices, and four pool pairs per edge."""
        drawn = torch.randint(len(graph[0][0][0]), (batch_size,))
        i, j, w = (part[drawn] for part in graph[0][0])
        left, right, pool = f(
            X.index_select(0, torch.cat([i, j, torch.randint(len(X), (batch_size,))]))
        ).chunk(3)
        a, b = (pool.index_select(0, rows) for rows in torch.randint(batch_size, (2, 4 * batch_size)))
        observed, shuffled = w * (left * right).sum(1), w.repeat(4) * (a * b).sum(1)
        return -torch_h(observed, gamma).mean() - torch_h(-shuffled, gamma).mean()

    def step():
        adam.zero_grad()
        (objective(f(X), *graph, gamma) if batch_size == "full" else batch_loss()).backward()
        adam.step()

    return step
