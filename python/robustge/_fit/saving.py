"""The model file. The names of the classes below and of their fields are its format."""

from dataclasses import dataclass
from typing import Any

from robustge._core.arrays import Array
from robustge._core.atomic import FilePath
from robustge._core.ties import LearnedTies
from robustge._features.reducers import BagReducer, TableReducer
from robustge._fit.model import Model
from robustge._judging.ratio import Ratio
from robustge._refining.embedder import Embedder
from robustge._storage import archive
from robustge._training.encoder import Encoder

VERSION = 1


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, and what its vertices and features were called."""

    model: Model
    ids: Array | None
    n_features: int | None
    feature_names: tuple[str, ...] | None


_CLASSES = [Fitted, Model, BagReducer, TableReducer, LearnedTies, Embedder, Encoder, Ratio]


def save(path: FilePath, parameters: dict[str, Any], fitted: Fitted) -> None:
    archive.write(path, "model", VERSION, [parameters, fitted])


def load(path: FilePath) -> tuple[dict[str, Any], Fitted]:
    parameters, fitted = archive.read(path, "model", VERSION, _CLASSES)
    return parameters, fitted
