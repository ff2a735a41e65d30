import shutil

import cv2
import dagster as dg
import polars as pl

from irisassets.defs import checks
from irisassets.defs.build import build_defs
from irisassets.defs.location import Location
from irisassets.engine import published
from irisassets.engine.parts import Part
from irisassets.tables.pictures.metrics import METRICS
from irisassets.tables.sources.compression_history import COMPRESSION_HISTORY
from irisassets.tables.sources.images import IMAGES
from tests.defs.conftest import add_twin
from tests.support import NAME, capture, update


def test_a_check_catches_earlier_jpeg(store, source):
    cv2.imwrite(str(source / "images/001/L/03.jpg"), capture(1, "L", 3).image)
    update(store, only=[IMAGES, COMPRESSION_HISTORY])
    passed, text = checks.never_compressed(store, COMPRESSION_HISTORY, NAME)
    assert not passed and "1 of 7" in text


def test_each_data_set_keeps_its_own_verdict(ran, store, instance):
    def verdicts():
        records = instance.event_log_storage.get_asset_check_partition_info([key])
        return {
            each.partition_key: each.latest_execution_status.value for each in records if each.partition_key
        }

    add_twin(store, "twin")
    update(store, "twin", only=[IMAGES])
    Location(store).align(instance, [NAME, "twin"])
    key = dg.AssetCheckKey(dg.AssetKey("images"), "schema")
    everything = build_defs(store).resolve_implicit_global_asset_job_def()
    job = everything.get_subset(asset_selection=set(), asset_check_selection={key})

    part = store.published("images", NAME).parts[0]
    stray = shutil.copy(part, part.with_name("part-again.parquet"))
    for name in (NAME, "twin"):
        job.execute_in_process(instance=instance, tags={"dagster/partition": name})
    assert verdicts() == {NAME: "FAILED", "twin": "SUCCEEDED"}

    stray.rename(store.folder("images", "twin") / stray.name)
    # Without a partition, like Execute all in the UI.
    job.execute_in_process(instance=instance)
    assert verdicts() == {NAME: "SUCCEEDED", "twin": "FAILED"}


def test_checks_catch_stray_lost_repeated_and_misshapen_parts(ran, store):
    def fault():
        passed, text = checks.schema(store, METRICS, NAME)
        return "" if passed else text

    def publish(*frames):
        cache = store.cache_folder("metrics", NAME)
        parts = [Part.write(cache, frame, part.items, part.cells, []) for frame in frames]
        published.replace(store.folder("metrics", NAME), cache, METRICS.schema, parts, "any")

    part = Part.open(store.published("metrics", NAME).parts[0])
    rows = pl.read_parquet(part.path, hive_partitioning=False)
    assert not fault()
    stray = shutil.copy(part.path, part.path.with_name("part-again.parquet"))
    assert "do not belong" in fault()
    stray.unlink()
    part.path.unlink()
    assert part.path.name in fault()
    assert build_defs(store)  # the UI must load, or it could not mend the table
    publish(rows, rows.reverse())
    assert "repeated rows" in fault()
    publish(rows.drop("value"))
    assert "unexpected columns" in fault()
