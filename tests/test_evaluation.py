import runpy

import numpy as np
import pytest

from robustge.evaluation import cluster, encode_labels, evaluate


def blobs(noise, count=5, n=600):
    labels = np.arange(n) % count
    return np.eye(count)[labels] + np.random.default_rng(0).normal(0, noise, (n, count)), labels


def test_scores_span_from_chance_to_perfect():
    vectors, labels = blobs(0.05)
    assert evaluate(vectors, labels) == pytest.approx((1, 1, 1))
    assert evaluate(vectors, np.sort(labels)) == pytest.approx((0, 0, 0.2), abs=0.05)


def test_scores_equal_the_protocols(shared):
    vectors, labels = blobs(0.5)
    labels[::7] = -1
    expected = runpy.run_path(str(shared / "protocol.py"))["score"](vectors, labels)
    scores = evaluate(vectors, labels)
    assert scores.nmi == pytest.approx(expected[0], abs=0.01)  # the protocol's k-means has fewer starts
    assert scores.accuracy == pytest.approx(expected[1])


@pytest.mark.parametrize("labels", [[7, -1, 2], [7.0, np.nan, 2.0], ["b", None, "a"], ["b", "", "a"]])
def test_unknown_labels(labels):
    assert encode_labels(labels)[0].tolist() == [1, -1, 0]


@pytest.mark.parametrize("count", [2, 7])
def test_the_number_of_clusters_is_found(count):
    assert cluster(blobs(0.1, count, 200)[0]).max() + 1 == count


def test_identical_vectors_are_one_cluster():
    assert not cluster(np.ones((20, 3))).any()


def test_a_tiny_graph_can_be_scored():
    assert evaluate(*blobs(0.01, 2, 6)) == pytest.approx((1, 1, 0.4))


@pytest.mark.parametrize(("labels", "cause"), [([0, 1], "2 labels for 3"), ([0, 0, -1], "two classes")])
def test_unusable_labels_are_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(np.eye(3), labels)
