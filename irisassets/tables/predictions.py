"""The predicted error of every candidate."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from irisassets import fusion
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.tables import columns, predictor, quality_features

VERSION = 1


def recipes(study: Study) -> dict[str, Recipe]:
    """For each candidate; none where there is no predictor."""
    if not predictor.trainable(study):
        return {}
    trained = predictor.recipe_for(study)
    return {
        name: recipe("predictions", VERSION, trained, features)
        for name, features in quality_features.recipes(study).items()
    }


def plan(study: Study) -> Iterator[Block]:
    return per_image(study, {(name,): cell for name, cell in recipes(study).items()})


def compute(work: Work) -> Iterator[Row]:
    if (network := work.once(predictor.network)) is None:
        return
    for row in work.rows("quality_features"):
        if (row["candidate"],) in work.cells:
            features = [row[name] for name in fusion.FEATURES]
            predicted = None if None in features else float(network.predict(np.array([features]))[0])
            yield {"candidate": row["candidate"], "predicted_e2": predicted}


TABLE = Table(
    name="predictions",
    description="One row for each uncompressed image and fusion candidate: the error that the predictor expects.",
    stage="fusion",
    version=VERSION,
    reads=(quality_features.TABLE, predictor.TABLE),
    columns=columns.IMAGE
    | quality_features.CANDIDATE
    | {"predicted_e2": Column(pl.Float64, "Predicted E2; null for a failed candidate.", True)},
    key=("image_id", "candidate"),
    item="image_id",
    cell=("candidate",),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("candidate").agg(mean_predicted_e2=pl.mean("predicted_e2")),
)
