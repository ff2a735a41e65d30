"""Time the papers' views on generated rows, as many as the grid `paper` has on IITD: python -m benchmarks.views"""

import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from irisassets.catalog.conditions import parse

from irisassets.catalog.grids import BUILT_IN
from irisassets.catalog.parts import Part
from irisassets.catalog.store import Store
from irisassets.database import connection as database
from irisassets.database.views import views
from irisassets.tables import TABLES

GRID = BUILT_IN["paper"]
IMAGES = [f"{number // 10 + 1:03}/{number % 10 + 1:02}_L.bmp" for number in range(2240)]
SEGMENTERS = ["caht", "ifpp", "osiris", "wahet"]
PAIRS = [f"{a}{sign}{b}" for a in SEGMENTERS for b in SEGMENTERS for sign in "+&" if a < b]
CANDIDATES = SEGMENTERS + [name for name in PAIRS if "&" in name]
SYSTEMS = {"segmenter": GRID.segmenters, "extractor": GRID.extractors, "scenario": ["CCC", "CUC"]}
TRUTHS = ["relative", "visible", "ring"]

# For each table, blocks of every combination of these values, and the images in one of its files.
SHAPES = {
    "images": ([{"split": ["test"]}], 256),
    "variants": ([{"condition": GRID.conditions}], 20),
    "metrics": ([{"condition": GRID.measured, "metric": GRID.metrics}], 30),
    "segmentation_errors": (
        [
            {"condition": GRID.measured, "segmenter": GRID.segmenters, "truth": TRUTHS},
            {"condition": ["none"], "segmenter": ["ifpp", "osiris", *PAIRS], "truth": ["ring"]},
        ],
        100,
    ),
    "quality_features": ([{"candidate": CANDIDATES}], 256),
    "predictions": ([{"candidate": CANDIDATES}], 256),
    "eers": ([{"condition": GRID.recognised, **SYSTEMS, "split": ["all", "test"]}], None),
    "contrasts": (
        [
            {
                "condition": GRID.recognised,
                **SYSTEMS,
                "comparison": ["CUC - CCC"],
                "measure": ["eer", "e1", "frr"],
            }
        ],
        None,
    ),
}


def generate(store):
    store.create()
    store.declare(TABLES)
    for table in TABLES:
        blocks, step = SHAPES.get(table.name, ([], None))
        batches = (
            [{"image_id": IMAGES[at : at + step]} for at in range(0, len(IMAGES), step)] if step else [{}]
        )
        parts = [
            Part.write(store.cache_folder(table.name, "made"), [rows], {}, {})
            for block in blocks
            for batch in batches
            for rows in _rows(table, block | batch).partition_by(
                "codec" if step and "condition" in block else "dataset"
            )
        ]
        store.publish(table, "made", parts, "0")


def _rows(table, axes, random=np.random.default_rng(0)):  # noqa: B008
    rows = pl.DataFrame({"dataset": ["made"]})
    for name, values in axes.items():
        axis = [parse(value).columns for value in values] if name == "condition" else {name: values}
        rows = rows.join(pl.DataFrame(axis), how="cross")
    made = {}
    for name, dtype in table.schema.items():
        if name not in rows:
            if dtype.is_numeric():
                made[name] = pl.Series(random.random(len(rows)) * (1 if dtype.is_float() else 9000) + 1e-9)
            else:
                made[name] = pl.lit(
                    {"baseline_condition": "none", "reached": True, "saturated": False}.get(name)
                )
    return rows.with_columns(**made).select(table.schema.names()).cast(table.schema)


def main(folder):
    store = Store(folder)
    if not store.settings_file.exists():
        generate(store)
    with database.connect(store) as connection:
        for view in views():
            if view.name.startswith(("recompression.", "fusion.", "srcc_", "reproduction")):
                start = time.monotonic()
                rows = database.rows(connection, f"FROM {view.name}")
                print(f"{view.name:<32} {time.monotonic() - start:6.2f} s {len(rows):>10,} rows", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
