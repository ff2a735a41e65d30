"""The network that predicts a candidate's error, trained on the training half alone."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from irisassets import fusion
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_dataset
from irisassets.catalog.work import Work
from irisassets.tables import columns, ground_truth, images, quality_features

VERSION = 1


def trainable(study: Study) -> bool:
    return study.grid.fusion and len(ground_truth.covered(study, "train")) >= fusion.MINIMUM_IMAGES


def notes(study: Study) -> Iterator[str]:
    if study.grid.fusion and not trainable(study):
        yield (
            f"The predictor needs ground truth for at least {fusion.MINIMUM_IMAGES} training images, and "
            f"{study.name} has it for {len(ground_truth.covered(study, 'train'))}. Pairwise fusion is left out; "
            "the single segmenters and consensus are not affected."
        )
    elif study.grid.fusion and not study.named("test"):
        yield f"{study.name} has no image in its test half, on which alone fusion is judged."


def recipe_for(study: Study) -> Recipe:
    candidates = recipe(*quality_features.recipes(study).values())
    return recipe("predictor", VERSION, study.whole(candidates, "train"))


def plan(study: Study) -> Iterator[Block]:
    if trainable(study):
        yield from per_dataset(study, recipe_for(study).key, rows=166)


def compute(work: Work) -> Iterator[Row]:
    training = work.scan("images").filter(split="train").select("image_id")
    examples = (
        work.scan("quality_features")
        .join(training, on="image_id")
        .select("image_id", "candidate", "e2", *fusion.FEATURES)
        .drop_nulls()
        .sort("image_id", "candidate")
        .collect()
    )
    if examples["image_id"].n_unique() < fusion.MINIMUM_IMAGES:  # truth files were there, but unusable
        return
    network = fusion.train(examples.select(fusion.FEATURES).to_numpy(), examples["e2"].to_numpy())
    for name, values in network.arrays().items():
        for position, value in enumerate(values.tolist()):
            yield {"array": name, "position": position, "weight": value}


def network(work: Work) -> fusion.Network | None:
    arrays = work.scan("predictor").sort("position").group_by("array").agg("weight").collect()
    if arrays.is_empty():
        return None
    return fusion.Network.from_arrays({name: np.array(values) for name, values in arrays.iter_rows()})


TABLE = Table(
    name="predictor",
    description="The trained network that predicts a candidate's E2, one row for each weight.",
    stage="fusion",
    version=VERSION,
    reads=(images.TABLE, quality_features.TABLE),
    columns=columns.DATASET
    | {
        "array": Column(pl.String, "Which of the network's weights, biases or input limits."),
        "position": Column(pl.Int32, "Position in that array, flattened."),
        "weight": Column(pl.Float64, "The value."),
    },
    key=("array", "position"),
    item="dataset",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("array").agg(values=pl.len(), largest=pl.col("weight").abs().max()),
    notes=notes,
)
