"""`induce`: from a source to a taxonomy and clusters."""

from pathlib import Path
from typing import Unpack

from kg2tax.commands.induction import Induction
from kg2tax.commands.results import origin_of
from kg2tax.errors import UsageError
from kg2tax.export.assembly import Provenance, digest
from kg2tax.export.taxonomy import Style
from kg2tax.pipeline.dataset import read_dataset
from kg2tax.pipeline.fitting import fit, load_decisions
from kg2tax.pipeline.methods import MethodName, choose_method
from kg2tax.rdf.terms import abbreviated
from kg2tax.sources.opening import SourceLike, public_names
from kg2tax.sources.options import PathName, TagOptions, parse_iris


def induce(
    source: SourceLike,
    *,
    method: MethodName | None = None,
    alpha: float | None = None,
    strict_tree: bool = False,
    min_confidence: float = 0.0,
    ontology: SourceLike = None,
    ignore_ontology: bool = False,
    decisions: PathName | None = None,
    check: bool = False,
    axioms_only: bool = False,
    only_new: bool = False,
    skos: bool = False,
    type_memberships: bool = False,
    subjects: bool | None = None,
    **options: Unpack[TagOptions],
) -> Induction:
    """Induce a class taxonomy and a cluster hierarchy. Nothing is written until the result is.

    Each keyword is the command line's option of that name. `subjects` says whether to fetch the
    subjects, which memberships and a report's examples need; by default they are fetched unless
    `axioms_only` is set. Raises a `Kg2taxError` for any fault in the options, source or server.

    >>> from kg2tax.resources import ONTOLOGIES
    >>> result = induce(ONTOLOGIES / "example.ttl")
    >>> violin = result.classes["http://example.org/music#Violin"]
    >>> [result.classes[parent].label for parent in violin.parents]
    ['Bowed instrument']
    """
    chosen = choose_method(method, alpha, strict_tree)
    if type_memberships and (skos or axioms_only):
        raise UsageError("--type-memberships cannot be combined with --skos or --axioms-only.")
    if ignore_ontology and (ontology is not None or only_new or check):
        raise UsageError(
            "--ignore-ontology cannot be combined with --ontology, --only-new or --check."
        )
    verdicts = load_decisions(decisions, min_confidence)
    dataset = read_dataset(
        source,
        options,
        subjects=not axioms_only if subjects is None else subjects,
        ontology=ontology,
        ignore_ontology=ignore_ontology,
        concepts=skos,
    )
    selection = dataset.selection
    settings = {
        "method": chosen.name,
        "alpha": chosen.alpha,
        "tags": options.get("tags", "values"),
        "predicates": " ".join(map(abbreviated, selection.predicates)),
        "graphs": " ".join(map(abbreviated, parse_iris(options.get("graphs", ())))),
        "min-support": selection.min_support,
        "subject-class": selection.subject_class and abbreviated(selection.subject_class),
        "subject-query": selection.subject_query and digest(selection.subject_query),
        "strict-tree": strict_tree,
        "min-confidence": min_confidence,
        "ontology": dataset.ontology_files and " ".join(public_names(dataset.ontology_files)),
        "ignore-ontology": ignore_ontology,
        "decisions": decisions and Path(decisions).name,
        "only-new": only_new,
    }
    result = Induction(
        fit(dataset, chosen, verdicts, min_confidence),
        Style(axioms_only, only_new, skos, type_memberships),
        Provenance(
            "taxonomy",
            public_names(dataset.source),
            {name: str(value) for name, value in settings.items() if value},
        ),
        origin_of(source, options, {*dataset.inputs, *([Path(decisions)] if decisions else [])}),
    )
    if check:
        result.check()
    return result
