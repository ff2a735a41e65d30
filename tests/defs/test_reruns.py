"""The sensor and the schedule, tick by tick. test_ui.py has them under the real daemon."""

import shutil
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import EntryPoint

import dagster as dg
import pytest

from irisassets import Catalog
from irisassets.defs import home
from irisassets.defs.build import build_defs
from irisassets.engine.workers import THIS_PROCESS
from irisassets.errors import InputError, WorkerKilled
from irisassets.operations import datasets, running, status
from irisassets.operations.progress import Reporter
from irisassets.quality import METRICS
from irisassets.study import settings
from irisassets.tables.pictures.variants import VARIANTS
from irisassets.tables.sources.images import IMAGES
from tests.defs.conftest import add_twin, stop_at
from tests.support import NAME, edit, edit_grid, planned, put_eye, update


@pytest.fixture
def tick(store, instance):
    sensor = build_defs(store).resolve_sensor_def("changes")
    cursor = None

    def requested():
        nonlocal cursor
        result = sensor(dg.build_sensor_context(instance=instance, cursor=cursor))
        cursor = result.cursor or cursor
        return [request.partition_key for request in result.run_requests or ()]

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


def test_the_sensor_lists_a_new_data_set_but_does_not_start_it(store, source, tick, instance):
    tick()
    put_eye(source, 4, 1)
    assert [tick(), tick(), tick()] == [[], [], []]
    assert instance.get_dynamic_partitions("irisassets_dataset") == [NAME]


def test_a_missing_folder_and_broken_settings_fail_the_tick_with_their_cause(
    ran, store, source, tick, instance
):
    schedule = build_defs(store).resolve_schedule_def("nightly")
    shutil.rmtree(source / "images")
    with pytest.raises(dg.Failure, match=r"^eyes: There is no folder .*images"):
        tick()
    store.settings_file.write_text(store.settings_file.read_text().replace("ratios", "ratois"))
    with pytest.raises(dg.Failure, match="Did you mean ratios"):
        tick()
    with pytest.raises(dg.Failure, match="Did you mean ratios"):
        list(schedule(dg.build_schedule_context(instance)))
    assert store.datasets() == {NAME}


def test_a_change_is_run_when_its_folder_is_back(ran, store, source, tick):
    put_eye(source, 4, 1)
    assert [tick(), tick()] == [[], [NAME]]
    away = source.rename(source.with_name("away"))
    assert tick() == []
    with pytest.raises(dg.Failure):
        tick()
    away.rename(source)
    assert [tick(), tick()] == [[], [NAME]]


@pytest.mark.parametrize("ticks_meanwhile", [0, 2])
def test_a_run_that_missed_its_folder_is_repeated_when_that_is_back(
    ran, store, source, tick, ticks_meanwhile
):
    assert [tick(), tick()] == [[], []]
    away = source.rename(source.with_name("away"))
    with pytest.raises(InputError, match="no folder"):
        Catalog(store.root).run()
    for _ in range(ticks_meanwhile):
        with suppress(dg.Failure):
            tick()
    away.rename(source)
    assert [tick(), tick(), tick()] == [[], [NAME], []]
    update(store)
    assert [tick(), tick()] == [[], []]


def test_the_sensor_renews_what_prune_has_withdrawn(ran, store, source, tick):
    (source / "images/001/L/01.png").unlink()
    Catalog(store.root).prune()
    assert [tick(), tick()] == [[], [NAME]]


def test_the_schedule_follows_the_settings_and_runs_what_has_been_run(store, instance):
    with settings.editing(store) as document:
        document["schedule"] = {"cron": "30 4 * * *", "timezone": "Asia/Kolkata"}
    schedule = build_defs(store).resolve_schedule_def("nightly")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 4 * * *", "Asia/Kolkata")
    with dg.build_schedule_context(instance) as context:
        assert list(schedule(context)) == []
        update(store)
        assert [request.partition_key for request in schedule(context)] == [NAME]


def test_a_mistyped_cron_line_is_named(store):
    with settings.editing(store) as document:
        document["schedule"] = {"cron": "0 25 * * *"}
    with pytest.raises(InputError, match="is no cron line"):
        build_defs(store)


def test_the_sensor_catches_up_on_files_that_came_during_a_first_run(store, source, tick):
    with running.started(store, NAME, Reporter(), download=False) as run:
        put_eye(source, 4, 1)
        assert [tick(), tick()] == [[], []]
        assert list(running.update(run, [IMAGES], THIS_PROCESS, Reporter()))
    assert tick() == [NAME]


@pytest.mark.parametrize("error", [dg.DagsterExecutionInterruptedError(), WorkerKilled()], ids=repr)
def test_the_sensor_leaves_a_stopped_command_alone_until_the_next_change(ran, store, source, tick, error):
    put_eye(source, 4, 1)
    with stop_at(VARIANTS, error), pytest.raises((KeyboardInterrupt, WorkerKilled)):
        Catalog(store.root).run()
    assert [tick(), tick(), tick()] == [[], [], []]
    put_eye(source, 4, 2)
    assert [tick(), tick(), tick()] == [[], [NAME], []]


def test_cancelling_covers_the_changes_before_it(ran, store, source, tick, instance):
    job = build_defs(store).resolve_job_def("study")
    run = instance.create_run_for_job(job, tags={"dagster/partition": NAME})
    put_eye(source, 4, 1)
    tick()
    instance.report_run_canceled(run)
    assert [tick(), tick()] == [[], []]
    put_eye(source, 4, 2)
    assert [tick(), tick()] == [[], [NAME]]


def test_the_sensor_hands_a_killed_run_to_the_retries_but_not_a_live_one(ran, store, tick, instance):
    job, started = build_defs(store).resolve_job_def("study"), dg.DagsterRunStatus.STARTED
    tags = {"dagster/partition": NAME}
    killed, live = (instance.create_run_for_job(job, status=started, tags=tags).run_id for _ in range(2))
    (store.locks / f"{killed}.run").touch()
    with home.alive(store, live):
        tick()
    assert instance.get_run_by_id(killed).tags["dagster/will_retry"] == "true"
    assert instance.get_run_by_id(live).status == started


def test_the_sensor_notices_a_lost_part(ran, store, tick):
    assert [tick(), tick()] == [[], []]
    store.published("metrics", NAME).parts[0].unlink()
    assert [tick(), tick(), tick()] == [[], [NAME], []]


def test_the_nightly_run_mends_changed_bytes(ran, store, instance):
    part = store.published("variants", NAME).parts[0]
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content)
    assert status.outdated(planned(store, verify=True)) == ["variants"]

    defs = build_defs(store)
    (request,) = defs.resolve_schedule_def("nightly")(dg.build_schedule_context(instance))
    defs.resolve_job_def("study").execute_in_process(None, instance, request.partition_key, tags=request.tags)
    assert status.outdated(planned(store, verify=True)) == []


@pytest.mark.parametrize("metric", ["missing", "broken"])
def test_a_bad_plug_in_holds_up_no_other_data_set(ran, store, source, request, monkeypatch, tmp_path, metric):
    (tmp_path / "broken_plug_in.py").write_text("1 / 0")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(METRICS._plug_ins, "broken", EntryPoint("broken", "broken_plug_in:it", "any"))
    with settings.editing(store) as document:
        document["grids"]["other"] = {"metrics": [metric]}
    add_twin(store, "other")
    edit(store, "datasets", "other", grid="other")

    tick = request.getfixturevalue("tick")  # which loads the definitions
    put_eye(source, 4, 1)
    assert [tick(), tick()] == [[], [NAME]]
    with pytest.raises(dg.Failure, match=f"^other: .*{metric}"):
        tick()
    context = dg.build_schedule_context(request.getfixturevalue("instance"))
    assert [each.partition_key for each in build_defs(store).resolve_schedule_def("nightly")(context)] == [
        NAME
    ]


def test_loading_and_ticks_leave_the_tables_alone(ran, store, request, monkeypatch):
    monkeypatch.setattr(datasets, "prepare", lambda *_: pytest.fail("the tables were prepared"))
    tick = request.getfixturevalue("tick")
    assert [tick(), tick()] == [[], []]
