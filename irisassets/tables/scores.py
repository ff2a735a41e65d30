"""The distance between the codes of each pair of images, or what another matcher made of the pair."""

from functools import cache
from math import inf
from pathlib import Path

import polars as pl

from irisassets import recognition
from irisassets.arrays import Mask
from irisassets.catalog.design import TRUTH, UNCOMPRESSED, Design
from irisassets.catalog.files import SourceFile
from irisassets.catalog.protocol import MOST_IMPOSTORS, Protocol, protocol_of
from irisassets.catalog.table import Column, Table
from irisassets.tables import columns, imported
from irisassets.tables.codes import CODES
from irisassets.tables.images import IMAGES
from irisassets.tables.mapping import Row
from irisassets.tables.sources import LABELS, SCORE_FILES
from irisassets.tables.variants import VARIANTS

COMPARISON = columns.CONDITION | columns.SYSTEM
CELL = ["condition", *columns.SYSTEM]


def wanted(design: Design) -> pl.DataFrame:
    return design.comparisons.select(
        *COMPARISON,
        "reference_condition",
        "reference_segmenter",
        "impostors",
        exported=pl.when(role="imported").then("condition"),
        most_impostors=pl.col("impostors").replace_strict(MOST_IMPOSTORS, return_dtype=pl.Int64),
        rows=pl.max_horizontal("pairs", 1),
    )


def compare(
    wanted: pl.LazyFrame,
    images: pl.LazyFrame,
    labels: pl.LazyFrame,
    probes: pl.LazyFrame,
    references: pl.LazyFrame,
    files: pl.LazyFrame,
    variants: pl.LazyFrame,
) -> pl.LazyFrame:
    protocol = cache(lambda impostors: protocol_of(images, labels, impostors))
    codes = _by_system(references) | _by_system(probes)
    lists = []
    for cell in wanted.collect().iter_rows(named=True):
        if cell["exported"]:
            pairs = _imported(cell, protocol(cell["impostors"]), files, images, variants)
        else:
            pairs = _matched(cell, protocol(cell["impostors"]), codes)
        if pairs is not None:
            named = {name: pl.lit(cell[name], column.dtype) for name, column in COMPARISON.items()}
            pairs = pairs.select("enrolled", "probe", "genuine", "failed", pl.col("score").cast(pl.Float64))
            lists.append(pairs.lazy().with_columns(**named))
    return pl.concat(lists) if lists else pl.LazyFrame()


def of_cell(scores: pl.LazyFrame, cell: Row, protocol: Protocol) -> pl.DataFrame:
    """One comparison's stored scores, with the images as positions `first` and `second`."""
    rows = scores.filter(**{name: cell[name] for name in CELL})
    return rows.select(
        "genuine", "failed", "score", first=protocol.position("enrolled"), second=protocol.position("probe")
    ).collect()


def _by_system(codes: pl.LazyFrame) -> dict[tuple[object, ...], pl.DataFrame]:
    key = ["condition", "segmenter", "extractor"]
    return codes.select(*key, "image_id", "code", attempted=True).collect().partition_by(key, as_dict=True)


def _matched(
    cell: Row, protocol: Protocol, codes: dict[tuple[object, ...], pl.DataFrame]
) -> pl.DataFrame | None:
    sides = [
        (cell["reference_condition"], cell["reference_segmenter"], cell["extractor"]),
        (cell["condition"], cell["segmenter"], cell["extractor"]),
    ]
    if not codes.keys() >= set(sides):
        return None
    references, probes = (
        protocol.images.join(codes[side], on="image_id", how="left", maintain_order="left") for side in sides
    )
    # An image with no row (outside the test half, or with no true or supplied mask) is no failure: it has no pairs.
    covered = _given(references["attempted"]) & _given(probes["attempted"])
    first, second, genuine = protocol.pairs_among(covered, anew=cell["reference_segmenter"] == TRUTH)
    score, failed = recognition.match_with_failures(
        references["code"].to_list(), probes["code"].to_list(), first, second, cell["extractor"]
    )
    named = protocol.named_pairs if covered.all() else protocol.name(first, second, genuine)
    return named.with_columns(failed=failed, score=score)


def _given(values: pl.Series) -> Mask:
    return values.is_not_null().to_numpy()


def _imported(
    cell: Row, protocol: Protocol, files: pl.LazyFrame, images: pl.LazyFrame, variants: pl.LazyFrame
) -> pl.DataFrame | None:
    """None if the scores are of other pictures or pairs than today's."""
    tag = imported.tag(cell["condition"], protocol.named_pairs, images, variants)
    matching = files.filter(tag=tag, **{name: cell[name] for name in SCORE_FILES.cell}).collect()
    if matching.is_empty():
        return None
    given = pl.read_parquet(SourceFile(Path(matching["path"].item()), matching["sha256"].item()).content())
    pairs = protocol.named_pairs.join(given, on=("enrolled", "probe"), how="left", maintain_order="left")
    return pairs.with_columns(pl.col("score").fill_null(inf), failed=pl.col("score").is_null())


SCORES = Table(
    name="scores",
    does="Compares iris codes in pairs, of the same eye and of different eyes.",
    description="One row for each compared pair of images, condition, segmenter, extractor and scenario.",
    stage="recognition",
    version=(2,),
    columns=COMPARISON
    | {
        "enrolled": Column(pl.String, "image_id of the reference, which is the earlier of the two by name."),
        "probe": Column(pl.String, "image_id of the probe."),
        "genuine": Column(pl.Boolean, "Both images show the same eye."),
        "failed": Column(
            pl.Boolean,
            "One image has no code, or the two have too little in common. The score is the worst possible.",
        ),
        "score": Column(pl.Float64, "Distance: low means the same eye."),
    },
    key=("condition", "segmenter", "extractor", "scenario", "enrolled", "probe"),
    per="dataset",
    wanted=wanted,
    inputs={
        "images": IMAGES,
        "labels": LABELS,
        "probes": CODES.on("condition", "segmenter", "extractor"),
        "references": CODES.on("extractor", condition="reference_condition", segmenter="reference_segmenter"),
        "files": SCORE_FILES.on("condition", "segmenter", "scenario"),
        "variants": VARIANTS.on(condition="exported"),
    },
    compute=compare,
    upgrade=imported.retag,
    summary=lambda rows: (
        rows.filter(condition=UNCOMPRESSED, scenario="CCC", failed=False)
        .group_by("extractor", "genuine")
        .agg(mean_uncompressed_score=pl.mean("score"))
    ),
)
