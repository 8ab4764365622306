"""Every fault that kg2tax expects. Each message names the cause and holds no secret."""


class Kg2taxError(Exception):
    """Base class of all the errors below."""


class UsageError(Kg2taxError, ValueError):
    """An option is invalid, or contradicts another."""


class InputError(Kg2taxError):
    """A source is unreadable, malformed or holds nothing to work on."""


class EndpointError(Kg2taxError):
    """A server could not be reached, or turned a request down."""


class IncompleteResultError(EndpointError):
    """A read or write could not be proved whole."""


class OutputError(Kg2taxError):
    """A result could not be written, or writing it would destroy other data."""


class LimitError(Kg2taxError):
    """The job is too large. The message names the option that shrinks it."""


class InconsistentError(Kg2taxError):
    """The reasoner found that the result contradicts the ontology."""
