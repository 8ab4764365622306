"""Every fault that kg2tax expects. Each error names the cause and holds no secret.

An error keeps its `cause` apart from its `advice`. Advice speaks Python: it names a keyword in
backticks, as in "Lower `min_support`.", and the command line puts its own flag in that place.
A user's text, such as a path or a label, belongs in the cause, which nothing rewords. Only the
cause of a `UsageError` may name keywords too.
"""

from dataclasses import dataclass


@dataclass(eq=False)
class Kg2taxError(Exception):
    """The base class of every error that kg2tax raises for a fault in options, data or server.

    Attributes:
        cause: What went wrong.
        advice: What to do about it, if anything is known.
    """

    cause: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()


class UsageError(Kg2taxError, ValueError):
    """An option is invalid, or contradicts another."""


@dataclass(eq=False, kw_only=True)
class InputError(Kg2taxError):
    """A source is unreadable, malformed or holds nothing to work on.

    Attributes:
        source: The file or endpoint at fault.
        line: The line of that file, counted from 1.
    """

    source: str | None = None
    line: int | None = None


@dataclass(eq=False, kw_only=True)
class EndpointError(Kg2taxError):
    """A server could not be reached, or turned a request down.

    Attributes:
        url: Its address, without any secret.
        status: That of the HTTP answer, if there was one.
    """

    url: str | None = None
    status: int | None = None


class IncompleteResultError(EndpointError):
    """A read or write could not be proved whole."""


@dataclass(eq=False, kw_only=True)
class OutputError(Kg2taxError):
    """A result could not be written, or writing it would destroy other data.

    Attributes:
        target: The file or graph.
    """

    target: str | None = None


@dataclass(eq=False, kw_only=True)
class LimitError(Kg2taxError):
    """The job is larger, or nested more deeply, than a limit that the manual states.

    Attributes:
        limit: The number that it went past.
    """

    limit: int | None = None


@dataclass(eq=False, kw_only=True)
class InconsistentError(Kg2taxError):
    """The reasoner found that the result contradicts the ontology.

    Attributes:
        classes: Those that have subjects but could have none.
    """

    classes: tuple[str, ...] = ()


def fault_in(name: str, line: int, cause: str, advice: str = "") -> InputError:
    """An error that starts with its place, as in "pairs.tsv, line 3: not UTF-8."."""
    return InputError(f"{name}, line {line}: {cause}.", advice, source=name, line=line)
