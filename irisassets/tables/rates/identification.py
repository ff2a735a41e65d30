"""How often a one-to-many search finds the right eye."""

import polars as pl

from irisassets import evaluation, recognition
from irisassets.engine.price import PICTURES, Price
from irisassets.engine.table import Table
from irisassets.evaluation.identification import MOST_IN_GALLERY, MOST_SEARCHES
from irisassets.study.conditions import sides
from irisassets.study.design import Design
from irisassets.study.pairs import protocol_of
from irisassets.tables import columns
from irisassets.tables.mapping import Row, map_rows
from irisassets.tables.pictures.codes import CODES
from irisassets.tables.rates.matching import by_system
from irisassets.tables.sources.images import IMAGES
from irisassets.tables.sources.inputs import LABELS


def wanted(design: Design) -> pl.DataFrame:
    eyes = design.labels.n_unique(["subject", "eye"])
    return design.searches.select(
        *columns.COMPARISON,
        "other_condition",
        limits=pl.lit([MOST_IN_GALLERY, MOST_SEARCHES], pl.List(pl.Int64)),
        effort=min(eyes, MOST_IN_GALLERY) * min(len(design.labels) - eyes, MOST_SEARCHES),
    )


def identify(
    wanted: pl.LazyFrame,
    images: pl.LazyFrame,
    labels: pl.LazyFrame,
    own: pl.LazyFrame,
    others: pl.LazyFrame,
) -> pl.LazyFrame:
    protocol = protocol_of(images, labels)
    plan = evaluation.searches(protocol.eyes)
    codes = by_system(own, others, protocol)

    def rates(condition: str, scenario: str, segmenter: str, extractor: str) -> Row | None:
        if len(plan.gallery) < 2 or not len(plan.probes):
            return None
        references, probes = (codes[side, segmenter, extractor].codes for side in sides(condition, scenario))
        gallery = [references[image] for image in plan.gallery]
        sought = [probes[image] for image in plan.probes]
        rank_1, fnir = evaluation.identification_rates(
            recognition.search(gallery, sought, extractor), plan.mates
        )
        sizes = {"gallery": len(gallery), "searches": len(sought), "sampled": plan.sampled}
        return sizes | {"rank_1": rank_1, "fnir_at_fpir_1e2": fnir}

    return map_rows(rates, wanted)


IDENTIFICATION = Table(
    name="identification",
    does="Searches for each eye among all enrolled ones, and counts how often it is found.",
    description="One row for each condition, system and scenario of a grid with identification: one-to-many rates.\n"
    f"Beyond {MOST_IN_GALLERY:,} eyes or {MOST_SEARCHES:,} searches, they are those of a seeded sample.",
    stage="accuracy",
    version=(1, evaluation.VERSION),
    columns=columns.COMPARISON | columns.named("gallery searches sampled rank_1 fnir_at_fpir_1e2?"),
    key=("condition", "segmenter", "extractor", "scenario"),
    per="dataset",
    wanted=wanted,
    inputs={
        "images": IMAGES,
        "labels": LABELS,
        "own": CODES.on("condition", "segmenter", "extractor"),
        "others": CODES.on("segmenter", "extractor", condition="other_condition"),
    },
    compute=identify,
    price=Price(15 + 0.0005 * PICTURES**2, 1600),
    summary=lambda rows: rows.group_by("kind", "scenario").agg(
        least_rank_1=pl.min("rank_1"), greatest_rank_1=pl.max("rank_1")
    ),
)
