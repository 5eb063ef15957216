"""How long work tells its caller where it is."""

from collections.abc import Callable

# Called with (what is being done, units done, units in all). It may raise, which cancels the work.
Progress = Callable[[str, int, int], None]


def silent(label: str, done: int, total: int) -> None:
    """The default `Progress`."""
