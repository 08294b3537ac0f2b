"""The model file. The names of the classes below and of their fields are its format."""

from dataclasses import dataclass
from typing import Any

from robustge import archive
from robustge.arrays import Array
from robustge.atomic import FilePath
from robustge.embedder import Embedder
from robustge.encoder import Encoder
from robustge.features import BagReducer, TableReducer
from robustge.model import Model
from robustge.ratio import Ratio
from robustge.weights import LearnedTies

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
