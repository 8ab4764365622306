"""Picks example subjects: always the first by IRI, so that every run shows the same."""

import polars as pl

from kg2tax.model import Ints


def examples(
    members: pl.DataFrame | None, found: tuple[Ints, Ints], count: int, most: int = 3
) -> list[list[str]]:
    """Subjects for each of `count` questions. `found` pairs questions with sets that answer."""
    chosen: list[list[str]] = [[] for _ in range(count)]
    if members is None:
        return chosen
    firsts = members.select("set").with_row_index("row").group_by("set").head(most)
    rows = (
        pl.DataFrame({"question": found[0], "set": found[1]})
        .join(firsts, on="set")
        .group_by("question")
        .agg(pl.col("row").bottom_k(most))
        .explode("row")
        .sort("row")
    )
    subjects = members["subject"].gather(rows["row"]).str.strip_chars("<>")
    for question, subject in zip(rows["question"].to_list(), subjects.to_list(), strict=True):
        chosen[question].append(subject)
    return chosen
