"""`types`: from a graph's typed subjects to the types that others lack.

An *offer* is a type that a subject may lack, with its probability. `predicting` tells how offers
are made, `choosing` settles which are written, and `explaining` gives their reasons.
"""

from typing import Unpack

from kg2tax.core.errors import UsageError
from kg2tax.export.assembly import provenance_of
from kg2tax.options import SourceLike, TypesOptions
from kg2tax.options.keywords import takes_options
from kg2tax.rdf.own_results import MARKED_TYPES
from kg2tax.rdf.terms import abbreviated, path_steps
from kg2tax.sources.opening import public_names
from kg2tax.sources.protocol import HasLinks
from kg2tax.sources.selection import selection_of
from kg2tax.taxonomy.dataset.reading import open_inputs, read_dataset
from kg2tax.taxonomy.settings import Settings
from kg2tax.taxonomy.stages import induce_taxonomy
from kg2tax.type_prediction.features import read_subjects
from kg2tax.type_prediction.predicting import predict
from kg2tax.type_prediction.result import Types


@takes_options
def types(source: SourceLike, **options: Unpack[TypesOptions]) -> Types:
    """Predict the types that subjects lack. Nothing is written until you ask the result to.

    Args:
        source: An endpoint's URL, RDF files, or a graph in memory.
    """
    inputs = open_inputs(source, options)
    if not isinstance(inputs.source, HasLinks):
        raise UsageError("This source has only tags, and `types` needs the subjects' properties.")
    selected = selection_of(inputs.options, inputs.source).predicates
    if any(map(path_steps, selected)):
        raise UsageError(
            "`types` writes one triple for each type, so it cannot follow a path.",
            "Give the last step alone, to predict it for the nodes that the path leads through.",
        )
    # The links need a file's whole table. Asking for them first lets all later reads use that too.
    links = inputs.source.links()
    dataset = read_dataset(inputs, Settings(), subjects=True, concepts=True)
    subjects = read_subjects(inputs.describers, links, dataset)
    del links  # frees their memory
    taxonomy = induce_taxonomy(dataset, Settings())
    inputs.progress("Predicting", 0, None)
    settings = {
        "min-probability": f"{options['min_probability']:g}",
        "predicates": " ".join(map(abbreviated, selected)),
        **inputs.recorded,
        "add-types": MARKED_TYPES,
    }
    provenance = provenance_of("types", public_names(inputs.source), settings)
    found = predict(subjects, taxonomy)
    return Types(found, options["min_probability"], provenance, inputs.origin(dataset))
