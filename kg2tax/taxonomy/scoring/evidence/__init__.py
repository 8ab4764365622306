"""What speaks for or against a candidate axiom. Each class measures one kind of evidence."""

from kg2tax.taxonomy.scoring.evidence.agreement import Agreement
from kg2tax.taxonomy.scoring.evidence.context import Context
from kg2tax.taxonomy.scoring.evidence.counts import Likelihood, Overlap, Rivalry
from kg2tax.taxonomy.scoring.evidence.definitions import Definitions
from kg2tax.taxonomy.scoring.evidence.kind import Evidence, NetworkName
from kg2tax.taxonomy.scoring.evidence.meaning import Hypernyms, Meaning
from kg2tax.taxonomy.scoring.evidence.other_names import OtherNames
from kg2tax.taxonomy.scoring.evidence.spelling import Spelling
from kg2tax.taxonomy.scoring.evidence.structure import Structure
from kg2tax.taxonomy.scoring.evidence.wording import Wording

# The evidence that each network reads. The placing network reads that of the unstated one too.
KINDS: dict[NetworkName, tuple[type[Evidence], ...]] = {
    NetworkName.STATED: (Overlap, Likelihood, Rivalry),
    NetworkName.UNSTATED: (
        Overlap,
        Likelihood,
        Context,
        Wording,
        Meaning,
        Hypernyms,
        OtherNames,
        Definitions,
        Spelling,
        Agreement,
    ),
    NetworkName.PLACING: (Structure,),
}
