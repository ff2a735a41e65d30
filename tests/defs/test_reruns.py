"""The sensor and the schedule, tick by tick. test_ui.py has them under the real daemon."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import dagster as dg
import pytest

from irisassets.catalog import datasets, settings
from irisassets.catalog.run import Run
from irisassets.catalog.workers import Workers
from irisassets.defs import partitions
from irisassets.defs.build import build_defs
from irisassets.errors import InputError
from irisassets.quality import METRICS
from irisassets.tables import TABLES
from irisassets.tables.images import IMAGES
from tests.support import NAME, edit_grid, put_eye, update


@pytest.fixture
def tick(store):
    sensor = build_defs(store).resolve_sensor_def("changes")
    instance, cursor = dg.DagsterInstance.ephemeral(), None

    def requested():
        nonlocal cursor
        result = sensor(dg.build_sensor_context(instance=instance, cursor=cursor))
        cursor = result.cursor or cursor
        return [request.partition_key for request in result.run_requests or ()]

    requested.instance = instance
    return requested


def test_the_sensor_runs_once_for_each_change_that_has_gone_quiet(ran, store, source, tick, monkeypatch):
    assert [tick(), tick(), tick()] == [[], [], []]
    put_eye(source, 4, 1)
    assert tick() == []
    for change in (
        lambda: put_eye(source, 4, 2),
        lambda: (source / "truth/001/L/01.png").unlink(),
        lambda: edit_grid(store, ratios=[10]),
        lambda: monkeypatch.setitem(METRICS.built_in, "psnr", replace(METRICS["psnr"], version=99)),
    ):
        change()
        assert [tick(), tick(), tick()] == [[], [NAME], []]
        update(store)


def test_the_sensor_lists_a_new_data_set_but_does_not_start_it(store, source, tick):
    tick()
    put_eye(source, 4, 1)
    assert [tick(), tick(), tick()] == [[], [], []]
    assert tick.instance.get_dynamic_partitions(partitions.NAME) == [NAME]


def test_the_sensor_waits_out_a_missing_folder_and_broken_settings(ran, store, source, tick):
    shutil.rmtree(source / "images")
    assert [tick(), tick()] == [[], []]
    store.settings_file.write_text("[datasets")
    assert [tick(), tick()] == [[], []]
    assert store.datasets() == {NAME}


def test_the_schedule_follows_the_settings_and_runs_what_has_been_run(store):
    with settings.editing(store) as document:
        document["schedule"] = {"cron": "30 4 * * *", "timezone": "Asia/Kolkata"}
    schedule = build_defs(store).resolve_schedule_def("nightly")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 4 * * *", "Asia/Kolkata")
    with dg.instance_for_test() as instance, dg.build_schedule_context(instance) as context:
        assert list(schedule(context)) == []
        update(store)
        assert [request.partition_key for request in schedule(context)] == [NAME]


def test_a_mistyped_cron_line_is_named(store):
    with settings.editing(store) as document:
        document["schedule"] = {"cron": "0 25 * * *"}
    with pytest.raises(InputError, match="is no cron line"):
        build_defs(store)


def test_the_sensor_catches_up_on_files_that_came_during_a_first_run(store, source, tick):
    with datasets.locked(store, NAME, print) as study, ThreadPoolExecutor(1) as thread:
        put_eye(source, 4, 1)
        assert [tick(), tick()] == [[], []]
        Run(study, TABLES).materialise(IMAGES, Workers(thread, 1))
    assert tick() == [NAME]
