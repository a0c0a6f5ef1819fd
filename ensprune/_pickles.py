"""The format version that a pickle of one of our classes carries."""

from typing import Any

FORMAT = 3  # a pickle without a number is of format 1


class Versioned:
    """Stamps its pickles. An attribute that an older format lacks needs a default on the class."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (found := state.pop("_format", 1)) > FORMAT:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {found}, and this release of "
                f"ensprune reads formats up to {FORMAT}. Upgrade ensprune."
            )
        vars(self).update(state)
