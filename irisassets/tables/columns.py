"""Columns that several tables have."""

import polars as pl

from irisassets.catalog.table import Column

IMAGE = {"image_id": Column(pl.String, "Path of the image within its folder.")}

CONDITION = {
    "condition": Column(
        pl.String, "What was done to the image, such as jpg/grey/30/q75 or none. Join on this."
    ),
    "codec": Column(pl.String, "The last codec applied; none for the uncompressed image."),
    "kind": Column(
        pl.String,
        "What the codec got: the whole image, the iris cropped, or that crop with lids and sclera masked.",
        formerly="'whole'",
    ),
    "basis": Column(
        pl.String, "What the ratio divides: grey (width x height) or bmp24; bytes for a size in bytes.", True
    ),
    "ratio": Column(pl.Float64, "Target compression ratio; null for a size in bytes.", True),
    "precompression": Column(
        pl.Int32, "Quality of the JPEG pre-compression; null for single compression.", True
    ),
    "series": Column(
        pl.String,
        "Shared by the conditions that differ only in size, such as jpg/grey/q75. Group by this.",
        formerly="concat_ws('/', codec, basis, 'q' || CAST(precompression AS TEXT))",
    ),
}

SEGMENTER = {"segmenter": Column(pl.String, "Where the boundaries come from, such as caht or caht+wahet.")}

EXTRACTOR = {"extractor": Column(pl.String, "Feature extractor and its comparator.")}

SYSTEM = (
    SEGMENTER
    | EXTRACTOR
    | {
        "scenario": Column(
            pl.String,
            "The enrolled side: CCC, like the probe; CUC, uncompressed; GT, with ground-truth boundaries.",
        )
    }
)

CONFIDENCE = {"confidence": Column(pl.Float32, "How sure the segmenter is, 0 to 1, if it can tell.", True)}

FAILURE = {"failure": Column(pl.String, "Why there is no result; null if there is one.", True)}
