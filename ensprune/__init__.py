"""Explore the accuracy-diversity trade-off in classifier ensembles, and prune them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ensprune import _moved as _moved
from ensprune._version import __version__

if TYPE_CHECKING:
    from ensprune.ensembles.model_files import to_onnx
    from ensprune.estimator.classifier import PrunedEnsembleClassifier
    from ensprune.estimator.regressor import PrunedEnsembleRegressor
    from ensprune.pruners import Pruner, PruneResult, check_pruner, get_pruner, list_pruners
    from ensprune.runs.panels.diagnosis import diagnose
    from ensprune.runs.panels.early_exit import early_exit
    from ensprune.runs.panels.exit_policy import ExitPolicy
    from ensprune.runs.pruning import prune
    from ensprune.scoring.predictions import Predictions
    from ensprune.scoring.votes import Votes
    from ensprune.shrinking.result import shrink

__all__ = [
    "ExitPolicy",
    "Predictions",
    "PruneResult",
    "PrunedEnsembleClassifier",
    "PrunedEnsembleRegressor",
    "Pruner",
    "Votes",
    "__version__",
    "check_pruner",
    "diagnose",
    "early_exit",
    "get_pruner",
    "list_pruners",
    "prune",
    "shrink",
    "to_onnx",
]

_HOMES = {
    "Votes": "scoring.votes",
    "Predictions": "scoring.predictions",
    "PrunedEnsembleClassifier": "estimator.classifier",
    "PrunedEnsembleRegressor": "estimator.regressor",
    "to_onnx": "ensembles.model_files",
    "prune": "runs.pruning",
    "diagnose": "runs.panels.diagnosis",
    "early_exit": "runs.panels.early_exit",
    "ExitPolicy": "runs.panels.exit_policy",
    "shrink": "shrinking.result",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command and the dashboard appear before scikit-learn loads.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'pruners')}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
