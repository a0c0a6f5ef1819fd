"""scikit-learn's protocol of parameters, without scikit-learn, which takes a second to import."""

import inspect
from typing import Any, Self


def parameter_names(pruner: object) -> list[str]:
    """The sorted names of the parameters of a pruner, or of its class."""
    return sorted(_defaults(pruner if isinstance(pruner, type) else type(pruner)))


def _defaults(cls: type) -> dict[str, Any]:
    parameters = inspect.signature(cls).parameters.values()
    return {each.name: each.default for each in parameters if each.kind != each.VAR_KEYWORD}


class Parametrised:
    """An object that `clone`, and a search over an estimator's parameters, can work on."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name and, if `deep`, their own parameters, as `outer__inner`."""
        params = {name: getattr(self, name) for name in parameter_names(self)}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{inner}": each for inner, each in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters, named as in `get_params`, and return this same object."""
        known = parameter_names(self)
        for key in sorted(params):  # an object before its own parameters
            name, _, inner = key.partition("__")
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}. It takes {', '.join(known)}."
                )
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __repr__(self) -> str:
        defaults = _defaults(type(self))
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"
