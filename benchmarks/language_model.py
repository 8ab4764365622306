"""Scores runs with a language model's answers, and prints a Markdown table.

python -m benchmarks.language_model DATA WORK ANSWERS [SET...] [--missing-parents]
                                    [--model NAME --model-url URL]

ANSWERS is a folder with a file SET.tsv for each set. With a model, what those lack is asked. The
weights are those in WORK that never saw the set's family.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.quality import Figures, Trial, mean_of, table_of, trials_of, triplet_agreement
from kg2tax.taxonomy import metrics
from kg2tax.taxonomy.consulting import advised
from kg2tax.taxonomy.dataset.reading import open_inputs
from kg2tax.taxonomy.metrics import numbered
from kg2tax.taxonomy.settings import Settings
from kg2tax.taxonomy.stages import induce_taxonomy
from training.corpus import set_files


def advice_from(trial: Trial, settings: Settings, answers: Path, **model: object):
    inputs = open_inputs(set_files(trial.data, trial.name)[0], {"answers": answers, **model})
    advice = advised(inputs, trial.dataset, settings)
    print(trial.name, advice.report, *advice.warnings, file=sys.stderr)
    return advice


def missing_parents(trial: Trial, answers: Path, **model: object) -> Figures:
    settings = Settings(finds_classes=True, scorer=trial.scorer)
    advice = advice_from(trial, settings, answers, **model)
    result = induce_taxonomy(trial.dataset, settings, advice)
    plain = induce_taxonomy(trial.dataset, replace(settings, finds_classes=False), advice)
    return {
        "New classes": len(result.minted),
        "Triplet agreement": triplet_agreement(trial, result),
        "Without them": triplet_agreement(trial, plain),
    }


def with_answers(trial: Trial, answers: Path, **model: object) -> Figures:
    dataset, settings = trial.dataset, Settings(scorer=trial.scorer)
    advice = advice_from(trial, settings, answers, **model)
    default, guess = (
        trial.scores(induce_taxonomy(dataset, each, advice))
        for each in (settings, replace(settings, min_probability=0))
    )
    rows = pl.read_csv(answers, separator="\t", infer_schema=False)
    with tempfile.TemporaryDirectory() as folder:
        parents = rows["parent"].sample(fraction=1, shuffle=True, seed=0)
        rows.select("child", parents, sureness=pl.lit("sure")).write_csv(
            Path(folder) / "a.tsv", separator="\t"
        )
        shuffled = trial.scores(
            induce_taxonomy(dataset, settings, advice_from(trial, settings, Path(folder) / "a.tsv"))
        )
    said = {
        (f"<{child}>", f"<{parent}>")
        for child, parent in rows.select("child", "parent").drop_nulls().rows()
    }
    gold = numbered(trial.gold, dataset.naming.terms)
    return {
        "Right": default.share_right,
        "Hie-F1": default.hie_f1,
        "Best guess": guess.hie_f1,
        "Answers alone": 2 * len(said & set(trial.gold.rows())) / (len(said) + len(trial.gold)),
        "Calibration error": metrics.calibration(advice.scored, *gold)[1],
        "Wrong axioms added when shuffled": shuffled.wrong_axioms
        - trial.scores(induce_taxonomy(dataset, settings)).wrong_axioms,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "answers"):
        parser.add_argument(name, type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET")
    parser.add_argument("--missing-parents", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--model-url")
    parser.add_argument("--model-requests", type=int, default=4)
    options = vars(parser.parse_args())
    data, work, folder, names = map(options.pop, ("data", "work", "answers", "sets"))
    measure = missing_parents if options.pop("missing_parents") else with_answers
    rows = {
        name: [measure(trials_of(data, work, name)[0], folder / f"{name}.tsv", **options)]
        for name in names or sorted(path.stem for path in folder.glob("*.tsv"))
    }
    rows["**Mean**"] = [mean_of([row for (row,) in rows.values()])]
    print(*table_of("Set", rows), sep="\n")


if __name__ == "__main__":
    main()
