"""What speaks for or against a candidate axiom. Each module measures one kind of evidence."""

from kg2tax.taxonomy.scoring.evidence.agreement import Agreement
from kg2tax.taxonomy.scoring.evidence.containment import Containment
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.definitions import Definitions
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName
from kg2tax.taxonomy.scoring.evidence.meaning import Hypernyms, Meaning
from kg2tax.taxonomy.scoring.evidence.other_names import OtherNames
from kg2tax.taxonomy.scoring.evidence.overlap import Likelihood, Overlap
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.structure import Structure
from kg2tax.taxonomy.scoring.evidence.tie_breaking import TieBreaking
from kg2tax.taxonomy.scoring.evidence.wording import Wording

KINDS: tuple[type[Evidence], ...] = (
    Overlap,
    Likelihood,
    Containment,
    TieBreaking,
    Wording,
    Meaning,
    Hypernyms,
    Context,
    OtherNames,
    Definitions,
    Spelling,
    Agreement,
    Structure,
)
# The placing network also reads the two outputs of the unstated one.
_FIRST_OUTPUTS = ("odds of truth", "odds of directness")


def kinds_of(network: NetworkName) -> list[type[Evidence]]:
    return [kind for kind in KINDS if network in kind.NETWORKS]


def features_of(network: NetworkName) -> list[str]:
    """A network's inputs, in order."""
    own = [name for kind in kinds_of(network) for name in kind.FEATURES]
    if network is NetworkName.PLACING:
        return [*features_of(NetworkName.UNSTATED), *_FIRST_OUTPUTS, *own]
    return own
