"""Steps 1 to 3 of Wild et al.: each single and pairwise candidate, its features and its true error."""

from collections.abc import Iterator
from itertools import combinations

import polars as pl

from irisassets import fusion
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.segmentation.errors import errors
from irisassets.tables import columns, ground_truth, images, masks, outlines

VERSION = 1

FEATURE_COMMENTS = (
    "Centre column of the pupil, in pixels.",
    "Centre row of the pupil, in pixels.",
    "Mean semi-axis of the pupil, in pixels.",
    "Centre column of the iris, in pixels.",
    "Centre row of the iris, in pixels.",
    "Mean semi-axis of the iris, in pixels.",
    "Pixels in the ring.",
    "Difference in mean grey level across the inner boundary.",
    "Difference in mean grey level across the outer boundary.",
    "Mean grey level of the ring.",
    "Standard deviation of the ring's grey levels.",
)


def members(study: Study) -> list[str]:
    """The segmenters that are fused."""
    return (
        [name for name in masks.of_the_originals(study) if name != "consensus"] if study.grid.fusion else []
    )


def pairs(study: Study) -> list[tuple[str, str]]:
    return list(combinations(members(study), 2))


def recipes(study: Study) -> dict[str, Recipe]:
    """For each candidate."""
    return {
        "&".join(names): recipe(
            "quality_features",
            VERSION,
            fusion.VERSION,
            ground_truth.RECIPE,
            *(masks.recipe_for(study, UNCOMPRESSED, name) for name in names),
        )
        for names in [*zip(members(study)), *pairs(study)]
    }


def plan(study: Study) -> Iterator[Block]:
    return per_image(study, {(name,): cell for name, cell in recipes(study).items()})


def compute(work: Work) -> Iterator[Row]:
    if (image := images.original(work)) is None:
        return
    shape = (image.shape[0], image.shape[1])
    needed = {name for candidate in work.wanted() for name in candidate.split("&")}
    rows = [row for row in work.rows("masks", [UNCOMPRESSED]) if row["segmenter"] in needed]
    candidates = fusion.candidates({row["segmenter"]: outlines.from_row(row, shape) for row in rows})
    truth = ground_truth.truth(work, shape)
    for name in work.wanted():
        candidate = candidates[name]
        row = {"candidate": name, **outlines.to_row(candidate)}
        if (features := fusion.features(image, candidate)) is not None:
            row |= dict(zip(fusion.FEATURES, features.tolist(), strict=True))
        if truth and not truth.failure:
            row["e1"], row["e2"] = errors(candidate.ring, truth.ring)
        yield row


CANDIDATE = {
    "candidate": Column(pl.String, "Ellipses fitted to one segmenter's mask, or to two, as in caht&wahet.")
}

TABLE = Table(
    name="quality_features",
    description="One row for each uncompressed image and fusion candidate: eleven features, and the true error.",
    stage="fusion",
    version=VERSION,
    reads=(images.TABLE, masks.TABLE, ground_truth.TABLE),
    columns=columns.IMAGE
    | CANDIDATE
    | {
        name: Column(pl.Float64, text, True)
        for name, text in zip(fusion.FEATURES, FEATURE_COMMENTS, strict=True)
    }
    | {
        "e1": Column(
            pl.Float64, "Share of wrong pixels against the true ring; null without ground truth.", True
        ),
        "e2": Column(pl.Float64, "Mean of the false positive and false negative rates against it.", True),
    }
    | outlines.BOUNDARIES
    | columns.FAILURE,
    key=("image_id", "candidate"),
    item="image_id",
    cell=("candidate",),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("candidate").agg(
        mean_e2=pl.mean("e2"), failures=pl.col("failure").count()
    ),
)
