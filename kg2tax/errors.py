"""Every fault that kg2tax expects. Each error names the cause and holds no secret.

An error keeps its `cause` apart from its `advice`. Advice speaks Python: it names a keyword in
backticks, as in "Lower `min_support`.", and the command line puts its own flag in that place.
A user's text, such as a path or a label, belongs in the cause, which nothing rewords.
"""

from dataclasses import KW_ONLY, dataclass


@dataclass(eq=False)
class Kg2taxError(Exception):
    """Base class of all the errors below."""

    cause: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()


class UsageError(Kg2taxError, ValueError):
    """An option is invalid, or contradicts another. Its cause may name keywords, as advice does."""


@dataclass(eq=False)
class InputError(Kg2taxError):
    """A source is unreadable, malformed or holds nothing to work on."""

    _: KW_ONLY
    source: str | None = None  # the file or endpoint at fault
    line: int | None = None  # counted from 1


@dataclass(eq=False)
class EndpointError(Kg2taxError):
    """A server could not be reached, or turned a request down."""

    _: KW_ONLY
    url: str | None = None
    status: int | None = None  # of the HTTP answer, if there was one


class IncompleteResultError(EndpointError):
    """A read or write could not be proved whole."""


@dataclass(eq=False)
class OutputError(Kg2taxError):
    """A result could not be written, or writing it would destroy other data."""

    _: KW_ONLY
    target: str | None = None  # the file or graph


@dataclass(eq=False)
class LimitError(Kg2taxError):
    """The job is larger, or nested more deeply, than a limit that the manual states."""

    _: KW_ONLY
    limit: int | None = None


@dataclass(eq=False)
class InconsistentError(Kg2taxError):
    """The reasoner found that the result contradicts the ontology."""

    _: KW_ONLY
    classes: tuple[str, ...] = ()  # those that have subjects but could have none
