"""Nothing that names a person or an image reaches Dagster, and a person who withdraws leaves no trace."""

import shutil

import dagster as dg
import pytest

from irisassets import Catalog
from irisassets.defs import home
from irisassets.defs.build import build_defs
from irisassets.engine import workers
from irisassets.errors import InputError
from irisassets.tables.pictures.variants import VARIANTS
from tests import support
from tests.defs.conftest import stop_at
from tests.support import NAME, traces

PERSON = "Zelda Quux"


@pytest.fixture
def enrolled(source):
    """Twice, and with so many images that the findings are about her."""
    for sample in range(3, 12):
        support.put_eye(source, 1, sample)
    for part in ("images", "truth"):
        shutil.copytree(source / part / "001", source / part / PERSON)
    (source / "images" / PERSON / "L" / "99.png").write_text("no image")


def test_a_whole_run_tells_dagster_of_nobody_and_withdrawal_leaves_nothing(
    enrolled, store, source, monkeypatch
):
    monkeypatch.setattr(workers, "start", support.no_workers)
    catalog = Catalog(store.root)
    catalog.run()
    assert PERSON in store.report(NAME).read_text(encoding="utf-8")
    assert traces(store.dagster_home, PERSON) == traces(store.dagster_home, "01.png") == []
    with home.opened(store) as instance:
        (run,) = instance.get_runs()
        warnings = [event.user_message for event in instance.all_logs(run.run_id) if event.level == 30]
    assert any("1 skipped" in text for text in warnings), warnings

    for part in ("images", "truth"):
        shutil.rmtree(source / part / PERSON)
    catalog.prune()
    assert traces(store.root, PERSON) == []


@pytest.mark.parametrize(
    "error",
    [
        InputError(f"{PERSON} is in two groups"),
        PermissionError(13, "Permission denied", f"images/{PERSON}/01.png"),
        KeyError(f"{PERSON}/01.png"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_reaches_the_caller_but_its_message_does_not_reach_dagster(store, instance, error):
    with stop_at(VARIANTS, error):
        with pytest.raises(type(error), match=PERSON):
            Catalog(store.root).run()
        job = build_defs(store).resolve_job_def("study")
        result = job.execute_in_process(None, instance, NAME, raise_on_error=False)
    assert "irisassets run" in str(result.failure_data_for_node("tables").error)
    assert traces(store.dagster_home, PERSON) == []


@pytest.mark.parametrize("setting", [f'subjects = ["{PERSON}"]', f'same_person = ["{PERSON}"]'])
def test_a_tick_does_not_repeat_a_label_from_the_settings(ran, store, instance, setting):
    sensor = build_defs(store).resolve_sensor_def("changes")
    store.settings_file.write_text(f"{store.settings_file.read_text()}{setting}\n")
    with pytest.raises(InputError, match=PERSON):
        Catalog(store.root).status()
    with pytest.raises(dg.Failure) as failed:
        sensor(dg.build_sensor_context(instance=instance))
    assert PERSON not in str(failed.value) and failed.value.__context__ is failed.value.__cause__ is None
