"""The stop that asks the user something."""

from typing import Any


class NeedsAnswer(ValueError):
    """The rows leave open something that only the user can know.

    Like every message, it names arguments in backticks, such as `groups="patient"`, which the
    command turns into its flags.

    Attributes:
        answers: Each way on, in a few words for a button, with the keywords that take it.
    """

    def __init__(self, message: str, answers: dict[str, dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.answers = answers or {}
