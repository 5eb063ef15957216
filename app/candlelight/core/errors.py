"""One error tree. The message is written for the user: commands print it, and HTTP returns it."""


class CandlelightError(Exception):
    """A failure with a cause that the user can act on."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of the traceback, since the message says all that is of use."""
        return [f"{type(self).__name__}: {self}"]


class InvalidInput(CandlelightError, ValueError):
    """A file, value or action that cannot be accepted. The message names the place and the cause."""


class TooLarge(InvalidInput):
    """Input past a stated limit of size or nesting."""


class NotEnoughData(CandlelightError):
    """An analysis lacks what it needs. The message says what is missing."""


class NotFound(CandlelightError):
    """No such thing, or none that the caller may know of."""


class Unauthenticated(CandlelightError):
    """The caller has not shown who they are."""


class Forbidden(CandlelightError):
    """The caller's role does not allow this."""


class Conflict(CandlelightError):
    """The request does not fit the present state."""


class TooFrequent(CandlelightError):
    """A stated rate limit was passed."""


class Unavailable(CandlelightError):
    """Nothing was acknowledged, and the same request may succeed later."""
