"""What the sources say about classes, short of subclass axioms, in the form that scoring takes.

That is a table of each class's names, definition and code, and the links between classes that
mappings, domains and parts give.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kg2tax.core.arrays import edges_of, incidence, matrix_of
from kg2tax.core.dag import ancestors, has_pairs
from kg2tax.core.datatypes import Counts, Ints, Mask, PropertyUse, TagSets, Term
from kg2tax.core.regime import NEARLY_ALL
from kg2tax.ontology.axioms import ClassAxioms
from kg2tax.ontology.indexed import IndexedAxioms
from kg2tax.rdf import vocabulary
from kg2tax.rdf.terms import local_names, main_language
from kg2tax.rdf.vocabulary import DEFINITION_PREDICATES, LABEL, OTHER_NAME_PREDICATES, TYPE
from kg2tax.sources.labels import texts_among
from kg2tax.taxonomy.dataset.naming import Naming
from kg2tax.taxonomy.scoring.language.grammar import ENGLISH
from kg2tax.taxonomy.scoring.observations import ClassTable

_PREDICATES = (LABEL, *OTHER_NAME_PREDICATES, *DEFINITION_PREDICATES)
# The names are compared in English if it has labels for this share of what any language has.
_ENGLISH_SUFFICES = 0.6
_MOST_OTHER_NAMES = 8
# The classes that kg2tax makes for keywords are the user's own, whatever `namespaces` says.
_OWN_CLASSES = "urn:kg2tax:"


def class_table(naming: Naming, size: int) -> ClassTable:
    """For the first `size` classes."""
    terms = pl.Series("s", naming.terms[:size], dtype=pl.String)
    return replace(_in_words(naming, size), codes=_codes(terms, naming.facts), paths=_paths(terms))


def _codes(terms: pl.Series, facts: pl.DataFrame) -> Sequence[str]:
    """Each class's notation, such as "62.01".

    A class may have one in each of several schemes, which their datatypes tell apart. Only the
    commonest scheme is used.
    """
    is_code = pl.col("p").is_in(vocabulary.CODE_PREDICATES)
    codes = facts.filter(is_code, pl.col("o").str.starts_with('"'))
    if codes.is_empty():
        return ()
    scheme = pl.col("o").str.extract(r'"([^"]*)$')
    codes = codes.filter(scheme == scheme.mode().min()).sort("o").unique("s", keep="first")
    texts = local_names(codes["o"]).str.strip_chars(" .")
    return terms.replace_strict(codes["s"], texts, default="").to_list()


def _paths(terms: pl.Series) -> Sequence[str]:
    """The IRIs that extend one another by a step, as …/art and …/art/film do.

    If none does, those that end in a code, such as …/C10.1. Any other class has an empty path.
    """
    iris = terms.str.strip_chars("<>").str.strip_chars_end("/")
    above = iris.str.replace("/[^/]*$", "")
    is_step = (above != iris) & above.is_in(iris.implode()) | iris.is_in(above.implode())
    if not is_step.any():
        is_step = iris.str.contains(r"[/#:][A-Z]{0,3}\d[\dA-Z.-]*$")
    return iris.set(~is_step, "").to_list() if is_step.any() else ()


def _in_words(naming: Naming, size: int) -> ClassTable:
    """Names and definitions in one language, which need not be the language of the result."""
    names, language = naming.names[:size], main_language(naming.language or "")
    labels = naming.labels.select(s="term", p=pl.lit(LABEL), o="label")
    if naming.facts.is_empty() and labels["s"].is_unique().all():
        return ClassTable(names, language)
    classes = pl.DataFrame({"s": naming.terms[:size], "name": names}).with_row_index("row")
    facts = naming.facts.filter(pl.col("p").is_in(_PREDICATES)).sort("o")
    texts = texts_among(pl.concat([labels, facts]))
    texts = texts.with_columns(text=local_names(texts["o"]))
    texts = texts.join(classes.drop("name"), "s", maintain_order="left")
    labelled = dict(texts.filter(p=LABEL).group_by("language").agg(pl.n_unique("s")).rows())
    if labelled.get(ENGLISH, 0) >= _ENGLISH_SUFFICES * max(labelled.values(), default=1):
        language = ENGLISH
    elif labelled:
        language = min(labelled, key=lambda each: (-labelled[each], each))
    # A text that has no language is taken to be in that of the names.
    is_own = pl.col("language").is_in([language, ""])
    rank = pl.col("p").cast(pl.Enum(_PREDICATES))
    texts = texts.sort(pl.col("language") != language, rank, maintain_order=True)

    def best(wanted: pl.Expr) -> pl.Series:
        of_class = texts.filter(is_own, wanted).unique("row", keep="first")
        return classes.join(of_class, "row", "left", maintain_order="left")["text"]

    name = best(pl.col("p") == LABEL).fill_null(classes["name"])
    is_definition = pl.col("p").is_in(DEFINITION_PREDICATES)
    definitions = best(is_definition).fill_null("").to_list()
    others = texts.filter(~is_definition, pl.col("text") != name.gather(texts["row"]))
    others = others.sort(pl.col("p") != LABEL, "language", maintain_order=True)
    others = others.unique(["row", "text"], maintain_order=True)
    others = others.group_by("row", maintain_order=True).head(_MOST_OTHER_NAMES)
    other_names: list[list[tuple[str, str]]] = [[] for _ in names] if len(others) else []
    for row, tag, text in others.select("row", "language", "text").rows():
        other_names[row].append((tag, text))
    return ClassTable(
        name.to_list(), language, definitions if any(definitions) else (), other_names
    )


def linked(naming: Naming, predicates: Sequence[Term], size: int) -> Counts:
    """Ones between the first `size` classes, where a triple with such a predicate joins them."""
    facts = naming.facts.filter(pl.col("p").is_in(predicates))
    return matrix_of(facts.select("s", "o").rows(), naming.terms[:size], naming.terms[:size])


def mapped_edges(naming: Naming, asserted: IndexedAxioms, size: int) -> Ints:
    """A class goes under its broader match, and under the parents of its exact one."""
    same = linked(naming, vocabulary.SAME_PREDICATES, size)
    broader = (
        linked(naming, [vocabulary.BROAD_MATCH], size)
        + linked(naming, [vocabulary.NARROW_MATCH], size).T
    )
    if same.nnz:
        same = same + same.T
        broader = broader + same @ asserted.parents[:size, :size]
        # A parent that has a match of its own stands for that.
        is_matched = np.diff(same.indptr) > 0
        broader = broader @ same + broader.multiply(~is_matched).tocsr()
    child, parent = edges_of((broader > 0).tocsr())
    return np.asarray(np.column_stack([child, parent])[child != parent])


def domain_edges(
    tag_sets: TagSets, use: PropertyUse | None, ontology: ClassAxioms, terms: Sequence[Term]
) -> Ints:
    """From a type to the domain or range of each property that nearly all its subjects use."""
    if use is None or not ontology.domains:
        return np.empty((0, 2), dtype=np.int64)
    tag, used = edges_of(use.subjects)
    is_type = np.array([each.predicate == TYPE for each in tag_sets.tags])
    usual = is_type[tag] & (use.subjects.data >= NEARLY_ALL * tag_sets.counts[tag])
    uses = incidence(tag[usual], used[usual], (len(terms), len(use.links)))
    inside = (uses @ matrix_of(ontology.domains, use.links, terms)).sign()
    # Two classes that share their properties say nothing about which is the broader.
    child, parent = edges_of((inside > inside.T).tocsr())
    return np.column_stack([child, parent])


def parts_of(naming: Naming, ontology: ClassAxioms, asserted: IndexedAxioms) -> Counts:
    """Ones from each class to the wholes that it, or a class above it, is a part of."""
    terms, size = naming.terms, len(naming.terms)
    direct = linked(naming, vocabulary.PART_OF_PREDICATES, size) + matrix_of(
        ontology.parts, terms, terms
    )
    if not direct.nnz:
        return direct
    return (asserted.lineages[:size, :size] @ ancestors(size, *edges_of(direct))).tocsr()


def mistaken_for_kinds(
    ontology: ClassAxioms, asserted: IndexedAxioms, child: Ints, parent: Ints
) -> Mask:
    """Which new edges rest on a thesaurus's link from a part or an instance.

    A wheel is no kind of car, nor of anything that the car is under, and a car is no kind of wheel.
    """
    links = matrix_of(ontology.partitive - ontology.stated, asserted.terms, asserted.terms)
    if not links.nnz:
        return np.zeros(len(child), dtype=np.bool_)
    wholes = asserted.lineages @ links
    above = wholes @ asserted.plus(child, parent).plus(*edges_of(links)).lineages
    return has_pairs((above + wholes.T).tocsr().sorted_indices(), child, parent)


def owners(terms: Sequence[Term], namespaces: Sequence[str]) -> Ints:
    """A number for each vocabulary of someone else, and 0 for the user's own classes.

    Without `namespaces`, all is the user's but the well-known vocabularies.
    """
    iris = pl.Series(terms, dtype=pl.String).str.strip_chars("<>")
    owner = iris.str.extract(f"^https?://((?:{'|'.join(vocabulary.WELL_KNOWN)}))")
    if namespaces:
        own = "|".join(map(pl.escape_regex, [*namespaces, _OWN_CLASSES]))
        is_own = iris.str.contains(f"^(?:{own})")
        owner = owner.fill_null(iris.str.replace("[^/#:]*$", "")).set(is_own, None)
    return owner.rank("dense").fill_null(0).to_numpy().astype(np.int64)
