import shutil

import cv2
import polars as pl

from irisassets.defs import checks
from irisassets.tables.compression_history import COMPRESSION_HISTORY
from irisassets.tables.metrics import METRICS
from tests.support import NAME, capture, update


def test_checks_catch_repeated_rows_other_columns_and_earlier_jpeg(store, source):
    cv2.imwrite(str(source / "images/001/L/03.jpg"), capture(1, "L", 3).image)
    update(store)
    passed, text = checks.never_compressed(store, COMPRESSION_HISTORY, NAME)
    assert not passed and "1 of 7" in text

    part = store.published("metrics", NAME).parts[0]
    assert checks.unique_keys(store, METRICS, NAME)[0] and checks.schema(store, METRICS, NAME)[0]
    shutil.copy(part, part.with_name("part-again.parquet"))
    assert not checks.unique_keys(store, METRICS, NAME)[0]
    pl.read_parquet(part).drop("value").write_parquet(part)
    assert not checks.schema(store, METRICS, NAME)[0]
