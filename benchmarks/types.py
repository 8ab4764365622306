"""Scores `types` and SDType on graphs with hidden types, and prints a Markdown table.

python -m benchmarks.types DATA/types

Nothing is trained beforehand: each run learns from the typed subjects of its own graph.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import kg2tax
from benchmarks.quality import Figures, table_of
from kg2tax.pipeline.types.features import link_use
from kg2tax.sources.opening import open_documents


def sd_type(result: kg2tax.Types) -> pl.DataFrame:
    """Each link votes with its types, the more so the less usual they are (Paulheim and Bizer)."""
    found = result._found
    uses, stated = link_use(found.subjects).astype(float), found.graph.stated
    is_typed = np.diff(stated.indptr) > 0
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    names = sorted(path.name.removesuffix(".test.nt.gz") for path in folder.glob("*.test.nt.gz"))
    print(*table_of("Set", {name: [figures(folder, name)] for name in names}), sep="\n")


if __name__ == "__main__":
    main()
