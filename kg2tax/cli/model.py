"""What the summary of any command says about a language model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kg2tax.cli.terminal import counted

if TYPE_CHECKING:
    from kg2tax import ModelReport

_SHOWN = 5


def model_lines(report: "ModelReport | None") -> Iterator[str]:
    if not report:
        return
    for number, messages in enumerate(report.planned[:_SHOWN], start=1):
        yield f"Request {number} of {len(report.planned):,}:"
        for message in messages:
            yield from (f"  {line}" for line in message["content"].split("\n"))
    cost = f"{counted(report.requests, 'request')} of about {report.tokens:,} tokens in all"
    if report.planned:
        rest = " --json shows them all." * (len(report.planned) > _SHOWN)
        yield f"Would send the model {cost}, and then ask again about conflicts.{rest}"
    elif report.requests:
        yield f"Sent the model {cost}."
    elif not report.answered:
        yield "The model was not asked, since nothing that has a name was left open."
    if report.trust is None:
        return
    name = f"The model ({', '.join(report.names)})" if report.names else "The model"
    test = (
        f"agreed on {report.agreed:,} of {report.tested:,} classes whose parent is known or likely"
    )
    yield f"{name} answered for {counted(report.answered, 'class', 'classes')}" + (
        f", and {test}." if report.tested else "."
    )
    if not report.trust:
        yield "By that and by its other answers, the model was of no use here. They were left out."
    elif report.trust < 0.95:
        yield f"This graph bears its answers out only in part, so they count {report.trust:.0%}."
