import subprocess
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import robustge
from robustge import datasets
from robustge._fit import checkpoint, saving
from robustge._fit import stages as fitting
from robustge._storage import archive

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def graph():
    X, W, _ = datasets.planted_partition(300, n_clusters=3, n_features=8, noise=1.0)
    return X, datasets.add_false_edges(W, 0.5)[0]


@pytest.mark.parametrize(
    "options", [{}, {"features": "raw", "trust": False, "hidden": [5]}, {"method": "ml"}]
)
@pytest.mark.parametrize("features", [lambda X: X, lambda X: X * (X > 1.5), lambda X: None])
def test_a_reloaded_model_gives_the_same_results(graph, options, features, tmp_path):
    X, W = features(graph[0]), graph[1]
    model = robustge.fit(X, W, max_steps=10, gamma=np.float32(2), **options)
    model.save(tmp_path / "model")
    loaded = robustge.load(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert loaded.get_params() == model.get_params()
    assert vars(loaded).keys() == vars(model).keys()
    for ask in (
        lambda m: m.embedding_,
        lambda m: m.transform(X, graph=W),
        lambda m: m.score_pairs(np.arange(50), 7),
        lambda m: m.edge_trust_.toarray(),
        lambda m: m.contamination_,
        lambda m: m.history_,
    ):
        np.testing.assert_equal(ask(loaded), ask(model))


@pytest.mark.parametrize("ids", [["007", "7", "NA", "é\0"], [3, 1, 2**70, -4], [(0, "a"), (0, 1), 2.5, "x"]])
def test_ids_keep_their_types(ids, tmp_path):
    robustge.fit(None, nx.path_graph(ids), max_steps=0).save(tmp_path / "model")
    assert robustge.load(tmp_path / "model").ids_.tolist() == ids


def test_files_that_are_not_whole_models_are_refused(graph, tmp_path):
    path = tmp_path / "model"
    robustge.fit(*graph, max_steps=0).save(path)
    whole = path.read_bytes()
    np.savez(tmp_path / "other.npz", a=np.ones(3))
    middle = len(whole) // 2
    damaged = whole[:middle] + bytes(500) + whole[middle + 500 :]
    for content in b"", b"id,x\n", whole[:middle], whole[:-9], damaged, (tmp_path / "other.npz").read_bytes():
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a robustge model, or is cut short"):
            robustge.load(path)
    archive.write(path, "model", saving.VERSION + 1, None)
    with pytest.raises(ValueError, match="Upgrade robustge"):
        robustge.load(path)


@pytest.mark.parametrize("name", ["table", "bag", "structure"])
def test_format_1_models_still_open(name):
    model, expected = (
        robustge.load(FIXTURES / f"format1-{name}.model"),
        np.load(FIXTURES / "format1-results.npz"),
    )
    X, W = expected.get(f"{name}_X"), expected["W"]
    np.testing.assert_allclose(model.transform(X, graph=W), model.embedding_, atol=0.02)
    np.testing.assert_allclose(model.score_pairs(np.arange(20), 30), expected[f"{name}_scores"], atol=0.05)
    np.testing.assert_array_equal(model.edge_trust_.toarray() > 0, W > 0)
    assert 0 < model.contamination_ < 1


@pytest.mark.parametrize("stop", [1, 10, 11, 39])
@pytest.mark.parametrize("random_state", [0, None])
def test_an_interrupted_fit_resumes_to_the_same_result(graph, stop, random_state, tmp_path, monkeypatch):
    options = {
        "max_steps": 40,
        "batch_size": 64,
        "checkpoint": tmp_path / "fit",
        "random_state": random_state,
    }

    def save_and_stop(self):
        if self.state.step == stop:
            self.save()
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint.Checkpoint, "save_if_due", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            robustge.fit(*graph, **options)
    with monkeypatch.context() as patch:
        patch.delattr(fitting, "judge")
        resumed = robustge.fit(*graph, **options)
    whole = robustge.fit(*graph, **options | {"checkpoint": None, "random_state": resumed._fitted.model.seed})
    np.testing.assert_array_equal(resumed.embedding_, whole.embedding_)
    np.testing.assert_equal(resumed.history_, whole.history_)


def test_a_killed_process_resumes_to_the_same_result(tmp_path):
    options, path = {"max_steps": 600, "validation_fraction": 0}, tmp_path / "fit"
    script = f"""
import robustge, robustge._fit.checkpoint
robustge._fit.checkpoint.MIN_SECONDS = robustge._fit.checkpoint.WORK_PER_SAVE = 0
robustge.fit(*robustge.datasets.bernoulli()[:2], checkpoint={str(path)!r}, **{options})
"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.kill()
    assert path.exists()
    X, W, _ = datasets.bernoulli()
    resumed = robustge.fit(X, W, checkpoint=path, **options)
    np.testing.assert_array_equal(resumed.embedding_, robustge.fit(X, W, **options).embedding_)


def test_another_fits_checkpoint_is_left_alone(graph, tmp_path):
    (X, W), path = graph, tmp_path / "fit"
    robustge.fit(X, W, max_steps=5, checkpoint=path)
    saved = path.read_bytes()
    for arguments, options in (
        ((X + 1, W), {}),
        ((X, 2 * W), {}),
        (graph, {"gamma": 2}),
        (graph, {"random_state": 1}),
    ):
        with pytest.raises(ValueError, match="other data or options"):
            robustge.fit(*arguments, max_steps=5, checkpoint=path, **options)
    assert path.read_bytes() == saved
