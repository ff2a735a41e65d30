"""The correlations against SciPy, on made-up tables with ties, a constant series and saturated values."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from irisassets.catalog.conditions import parse
from scipy.stats import spearmanr

from irisassets import Catalog
from irisassets.catalog.parts import Part
from irisassets.catalog.store import Store
from irisassets.tables import TABLES
from irisassets.tables.metrics import METRICS
from irisassets.tables.segmentation_errors import SEGMENTATION_ERRORS
from irisassets.tables.variants import VARIANTS

pytestmark = pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")

IMAGES, RATIOS = range(7), (10, 20, 30, 40, 50, 60)
SERIES = {None: "", 75: "/q75"}


@pytest.fixture(scope="module")
def numbers():
    """By pre-compression and name, images by ratios. Few distinct values make ties."""
    random = np.random.default_rng(1)
    made = {}
    for quality in SERIES:
        for name in ("psnr", "nqm", "visible", "relative"):
            made[quality, name] = random.integers(0, 4, (len(IMAGES), len(RATIOS))) / 8
            made[quality, name][:, 4] = made[quality, name][:, 5]
        made[quality, "visible"][0] = 0.25
        made[quality, "nqm"][:, 0] = made[quality, "nqm"][1, 1] = np.inf
        made[quality, "niqe"] = np.ones((len(IMAGES), len(RATIOS)))
    return made


@pytest.fixture(scope="module")
def catalog(numbers, tmp_path_factory):
    rows = {VARIANTS: [], METRICS: [], SEGMENTATION_ERRORS: []}
    for quality, image, (step, ratio) in product(SERIES, IMAGES, enumerate(RATIOS)):
        key = {"dataset": "d", "image_id": str(image), **parse(f"jpg/grey/{ratio}{SERIES[quality]}").columns}
        rows[VARIANTS].append(key | {"bytes": 100, "target_bytes": 100, "reached": True})
        for name in ("psnr", "nqm", "niqe"):
            value = numbers[quality, name][image, step]
            rows[METRICS].append(key | {"metric": name, "value": value, "saturated": bool(np.isinf(value))})
        for name in ("visible", "relative"):
            error = {"segmenter": "caht", "truth": name, "e1": numbers[quality, name][image, step], "e2": 0.0}
            rows[SEGMENTATION_ERRORS].append(key | error)
    store = Store(tmp_path_factory.mktemp("made-up"))
    store.create()
    store.declare(TABLES)
    for table, made in rows.items():
        part = Part.write(store.cache_folder(table.name, "d"), [pl.DataFrame(made, table.schema)], {}, {})
        store.publish(table, "d", [part], "0")
    return Catalog(store.root)


def means(values):
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.inf)


def check_means(row, first, second):
    expected = spearmanr(means(first), means(second)).statistic
    assert row["srcc"] == (None if np.isnan(expected) else pytest.approx(expected))
    assert row["ratios"] == len(RATIOS)


def check_images(row, first, second):
    each = np.array([spearmanr(a, b).statistic for a, b in zip(first, second, strict=True)])
    known = each[~np.isnan(each)]
    assert (row["images"], row["left_out"]) == (len(known), len(each) - len(known))
    if len(known):
        margin = 1.96 * known.std(ddof=1) / np.sqrt(len(known))
        expected = (known.mean(), np.median(known), known.mean() - margin, known.mean() + margin)
        assert (row["srcc"], row["median"], row["ci_low"], row["ci_high"]) == pytest.approx(expected)
    else:
        assert row["srcc"] is None


@pytest.mark.parametrize(
    ("view", "first", "second", "count", "check"),
    [
        ("srcc_a", "metric", "truth", 12, check_means),
        ("srcc_i", "metric", "truth", 12, check_images),
        ("recompression.metrics_srcc", "metric", "other_metric", 12, check_means),
        ("recompression.errors_srcc_a", "'relative'", "truth", 2, check_means),
        ("recompression.errors_srcc_i", "'relative'", "truth", 2, check_images),
    ],
)
def test_correlations_equal_scipys(catalog, numbers, view, first, second, count, check):
    rows = catalog.sql(f"SELECT *, {first} AS x, {second} AS y FROM {view}").to_dicts()
    assert len(rows) == count
    for row in rows:
        check(row, numbers[row["precompression"], row["x"]], numbers[row["precompression"], row["y"]])


@pytest.mark.parametrize(("table", "view"), [(1, "srcc_a"), (2, "srcc_i")])
def test_the_papers_tables_show_their_cells_and_null_for_the_rest(catalog, table, view):
    rows = catalog.sql(f"FROM recompression.table_{table}")
    cell = catalog.sql(
        f"SELECT srcc FROM {view} WHERE metric = 'nqm' AND truth = 'visible' AND precompression = 75"
    )
    assert len(rows) == 10
    assert rows.filter(metric="nqm", truth="visible")["rec_75"].item() == pytest.approx(cell.item())
    assert (rows["single"].count(), rows["rec_70"].count()) == (4, 0)
