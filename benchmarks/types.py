"""Scores `types` and SDType on graphs with hidden types, and prints a Markdown table.

python -m benchmarks.types DATA/types
python -m benchmarks.types DATA/kinds --hide-classes

Nothing is trained beforehand: each run learns from the typed subjects of its own graph.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import kg2tax
from benchmarks.quality import Figures, table_of
from kg2tax.ontology.axioms import lineage_changes, read_axioms
from kg2tax.rdf.vocabulary import RESERVED_STARTS, TYPE
from kg2tax.sources.opening import open_documents


def sd_type(result: kg2tax.Types) -> pl.DataFrame:
    """Each link votes with its types, the more so the less usual they are (Paulheim and Bizer)."""
    found = result._found
    uses, stated = found.subjects.uses.astype(float), found.graph.stated
    is_typed = found.graph.is_typed
    votes = (uses.T @ stated).toarray() / np.maximum(uses.T @ is_typed, 1)[:, None]
    weights = np.square(votes - stated.sum(axis=0) / is_typed.sum()).sum(axis=1)
    scores = (uses @ (votes * weights[:, None]) + 1e-9 * found.graph.sizes) * (
        stated.toarray() == 0
    )
    best = np.argsort(-scores, axis=1)[:, :5]
    rows = pl.DataFrame({"subject": np.arange(len(best)).repeat(5), "type": best.ravel()})
    return result._named(rows.with_columns(probability=0.0))


def hits_at_1(ranked: pl.DataFrame, hidden: pl.DataFrame) -> float:
    """The share of the hidden types that come before every type that is not hidden."""
    marked = ranked.join(
        hidden.with_columns(hit=True), ["subject", "type"], "left", maintain_order="left"
    )
    return marked.select(
        pl.col("hit").fill_null(False).cum_min().over("subject").sum()
    ).item() / len(hidden)


def figures(folder: Path, name: str) -> Figures:
    result = kg2tax.types(folder / f"{name}.nt.gz")
    hidden = open_documents(folder / f"{name}.test.nt.gz", {}).triples()
    hidden = hidden.select(
        subject=pl.col("s").str.strip_chars("<>"), type=pl.col("o").str.strip_chars("<>")
    )
    # Nothing is known about the subjects that never had a type.
    subjects = result._found.subjects
    typed = subjects.terms.filter(np.diff(subjects.stated.indptr) > 0).str.strip_chars("<>")
    written = result.to_frame().filter(
        pl.col("subject").is_in(pl.concat([typed, hidden["subject"]]).implode())
    )
    right = len(written.join(hidden, ["subject", "type"]))
    return {
        "Hits@1": hits_at_1(result.candidates(), hidden),
        "SDType": hits_at_1(sd_type(result), hidden),
        "Written": len(written),
        "Right": right / max(len(written), 1),
        "Expected right": written["probability"].mean() or 0.0,
        "Hidden types found": right / len(hidden),
    }


def without_classes(path: Path, seed: int) -> Figures:
    """The subjects of a fifth of the classes lose all their types, as do a tenth of the rest."""
    triples, rng = open_documents(path, {}).triples(), np.random.default_rng(seed)
    is_type = (pl.col("p") == TYPE) & ~pl.col("o").str.contains_any(RESERVED_STARTS)
    stated = triples.filter(is_type, pl.col("s").str.starts_with("<")).select("s", "o").unique()
    subjects = stated["s"].unique().sort()
    sizes = stated.group_by("o").len().filter(pl.col("len") < len(subjects) / 3).sort("o")
    classes = sizes["o"].gather(rng.permutation(len(sizes))[: -(-len(sizes) // 5)])
    strangers = stated.filter(pl.col("o").is_in(classes.implode()))["s"]
    members = subjects.filter(rng.random(len(subjects)) < 0.1)
    members = members.filter(~members.is_in(strangers.implode()))
    is_stripped = pl.col("s").is_in(pl.concat([strangers, members]).implode())
    with TemporaryDirectory() as folder:
        kept = triples.filter(~(is_type & is_stripped)).select("s", "p", "o", end=pl.lit("."))
        file = Path(folder, "stripped.nt")
        kept.write_csv(file, include_header=False, separator=" ", quote_style="never")
        written = kg2tax.types(file).to_frame()
    # A type is right if it was stated, or if the graph's own axioms entail it.
    axioms = read_axioms(triples)
    lineages = lineage_changes(set(), axioms.stated | axioms.implied)[1]
    above = pl.DataFrame(list(lineages), {"o": pl.String, "above": pl.String}, orient="row")
    true = pl.concat(
        [
            stated,
            *(
                triples.filter(p=link.predicate).select(
                    s="o" if link.incoming else "s", o=pl.lit(domain)
                )
                for link, domain in axioms.domains
            ),
        ]
    )
    true = pl.concat([true, true.join(above, "o").select("s", o="above")])
    written = written.select(
        "probability", s="<" + pl.col("subject") + ">", o="<" + pl.col("type") + ">"
    )
    written = written.filter(is_stripped)
    right = written.join(true, ["s", "o"], "semi")
    return {
        "Written": len(written),
        "Wrong": len(written) - len(right),
        "Expected wrong": round((1 - written["probability"]).sum()),
        "Other subjects typed": members.is_in(right["s"].implode()).sum() / max(len(members), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hide-classes", action="store_true", help="of each graph in the folder")
    arguments = parser.parse_args()
    folder = arguments.folder
    if arguments.hide_classes:
        paths = sorted(path for path in folder.glob("*.nt.gz") if len(path.suffixes) == 2)
        rows = {
            path.name.removesuffix(".nt.gz"): [without_classes(path, seed) for seed in range(3)]
            for path in paths
        }
        print(*table_of("Graph", rows), sep="\n")
        return
    names = sorted(path.name.removesuffix(".test.nt.gz") for path in folder.glob("*.test.nt.gz"))
    print(*table_of("Set", {name: [figures(folder, name)] for name in names}), sep="\n")


if __name__ == "__main__":
    main()
