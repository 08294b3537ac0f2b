"""Train your own PyTorch encoder on eq. (1), with `robustge.Objective` as its loss."""

import torch

import robustge

# The features' strongest split is a decoy, so the encoder has to learn the clusters from the graph.
X, W, labels = robustge.datasets.bernoulli(600, across=0.01, decoy=True)
features = torch.from_numpy(X)

torch.manual_seed(0)
encoder = torch.nn.Sequential(torch.nn.Linear(X.shape[1], 32), torch.nn.Tanh(), torch.nn.Linear(32, 4))
optimiser = torch.optim.Adam(encoder.parameters(), lr=0.01, weight_decay=0.01)
objective = robustge.Objective(W, gamma=1.0)


def show_score(name: str) -> None:
    embedding = encoder(features).numpy(force=True)
    print(f"{name}: NMI {robustge.evaluation.cluster_scores(embedding, labels).nmi:.2f}")


show_score("untrained")
for step in range(150):
    F = encoder(features)
    loss, dF = objective(F.numpy(force=True), shuffle=step, scaled=True)
    optimiser.zero_grad()
    F.backward(torch.from_numpy(dF).to(F.device))  # PyTorch carries the gradient on through the encoder
    optimiser.step()
show_score("trained")
print(f"scaled loss: {loss:.3f}")
