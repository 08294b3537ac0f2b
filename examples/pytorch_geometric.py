"""Embed a PyTorch Geometric data set. Any `Data` object with `x` and `edge_index` works the same way."""

import torch
from torch_geometric.datasets import KarateClub
from torch_geometric.utils import to_scipy_sparse_matrix

import robustge

data = KarateClub()[0]
W = to_scipy_sparse_matrix(data.edge_index, data.edge_weight, data.num_nodes)
model = robustge.fit(data.x.numpy(), W)

data.z = torch.from_numpy(model.embedding_)
source, target = data.edge_index.numpy()
data.edge_trust = torch.from_numpy(model.edge_trust_[source, target])  # in the order of edge_index
print(data)

for name, vectors in ("features", data.x), ("embedding", data.z):
    print(f"{name}: NMI {robustge.evaluation.cluster_scores(vectors.numpy(), data.y.numpy()).nmi:.2f}")
