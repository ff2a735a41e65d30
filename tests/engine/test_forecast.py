"""What a run says beforehand of its time and its disk, and how it keeps within the memory."""

from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from irisassets.engine import memory, workers
from irisassets.errors import InputError
from irisassets.operations import forecast, pace, running, status
from irisassets.operations.forecast import Forecast
from irisassets.operations.progress import Reporter
from irisassets.study.files import SourceFile
from irisassets.study.settings import Compute
from irisassets.tables import TABLES
from tests import support
from tests.support import NAME

GIGABYTE = 10**9


def foreseen(store, **compute):
    return Forecast(support.planned(store), TABLES, Compute(**compute))


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Sets its memory, outside any control group."""
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "membership")

    def with_gigabytes(total, free=None):
        found = SimpleNamespace(total=total * GIGABYTE, available=(free or total) * GIGABYTE)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: found)

    return with_gigabytes


@pytest.fixture
def with_a_poster(store, source):
    """One image of 48 megapixels, in a file that is smaller than the others."""
    cv2.imwrite(
        str(source / "images/002/L/03.png"), np.zeros((6000, 8000), np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1]
    )
    return store


def test_the_disk_is_foreseen_within_a_factor_of_two(finished, copy):
    for table in TABLES:
        copy.folder(table.name, support.NAME).rename(copy.root / table.name)
    taken = status.disk_use(finished.tables) / 1e6
    assert taken / 2 < foreseen(copy).tables["megabytes"].sum() < 2 * taken


def test_only_what_is_lacking_is_counted(ran, store, source):
    assert foreseen(store).sentences() == []
    support.put_eye(source, 4, 1)
    one = foreseen(store).tables.filter(table="masks")
    support.put_eye(source, 4, 2)
    two = foreseen(store).tables.filter(table="masks")
    for column in ("cpu_seconds", "megabytes"):
        assert two[column].item() == pytest.approx(2 * one[column].item()) and one[column].item() > 0


@pytest.mark.parametrize(
    ("seconds", "said"), [(31, "35 seconds"), (600, "10 minutes"), (5000, "83 minutes"), (9000, "2.5 hours")]
)
def test_a_time_is_said_in_round_figures(seconds, said):
    assert forecast._duration(seconds) == said


def test_a_busy_second_does_not_stretch_the_forecast_of_a_long_run(store, monkeypatch):
    def timings(_, number, repeat):
        return [pace.YARDSTICK_SECONDS * (3 if turn < 1333 else 1) for turn in range(repeat)]

    monkeypatch.setattr("timeit.repeat", timings)
    monkeypatch.setattr(pace, "_best_of", pace._best_of.__wrapped__)
    monkeypatch.setattr(Forecast, "_price", lambda *_: (100, 0))
    assert foreseen(store).tables["cpu_seconds"].to_list() == pytest.approx([100] * len(TABLES))


def test_a_disk_that_is_too_small_is_named(store, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    assert "of disk is free" in foreseen(store).sentences()[-1]


def test_one_large_image_leaves_room_for_fewer_workers(machine, with_a_poster, source):
    machine(64, free=8)
    limited = foreseen(with_a_poster, workers=8)
    assert 1 <= limited.workers < 4 and "too little for 8 workers" in limited.sentences()[1]
    (source / "images/002/L/03.png").unlink()
    assert foreseen(with_a_poster, workers=8).workers == 8


def test_small_work_starts_no_process_and_leaves_the_callers_threads_as_they_were(store, monkeypatch):
    monkeypatch.setattr(workers, "start", None)
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        with threadpool_limits(2), running.started(store, NAME, Reporter(), download=False) as run:
            libraries = {each["filepath"]: each["num_threads"] for each in threadpool_info()}
            with running.workers_for(run, TABLES, Compute(), Reporter()) as pool:
                assert dict(running.update(run, TABLES, pool, Reporter()))[TABLES[0]].computed == 6
            assert libraries.items() <= {
                (each["filepath"], each["num_threads"]) for each in threadpool_info()
            }
        assert cv2.getNumThreads() == 3
    finally:
        cv2.setNumThreads(before)


def test_small_work_gets_one_worker_unless_more_are_asked_for(store, machine, monkeypatch):
    machine(64)
    monkeypatch.setattr(forecast, "cores", lambda: 8)
    assert foreseen(store).workers == 1
    assert foreseen(store, workers=3).workers == 3 and not foreseen(store, workers=1).is_small
    monkeypatch.setattr(Forecast, "_price", lambda *_: (100, 0))
    assert foreseen(store).workers == 8 and not foreseen(store).is_small


def test_only_images_with_work_to_do_are_read_for_their_size(ran, store, source, monkeypatch):
    read = []
    monkeypatch.setattr(SourceFile, "pixels", lambda _, image_id: read.append(image_id) or 76_800)
    support.put_eye(source, 1, 9)
    assert foreseen(store).sentences()
    assert read == ["001/L/09.png"]


def test_an_image_that_is_too_large_for_the_machine_is_refused_before_any_work(
    machine, with_a_poster, irisassets
):
    machine(2)
    refused = irisassets("run")
    assert refused.failed and "002/L/03.png has 48 megapixels" in refused.err and "only 2.0 GB" in refused.err
    assert with_a_poster.datasets() == set()
    with pytest.raises(InputError, match="48 megapixels"):
        foreseen(with_a_poster).sentences()


@pytest.mark.parametrize(
    ("membership", "limits", "gigabytes"),
    [
        ("0::/", {"memory.max": "max"}, 16),
        ("0::/", {"memory.max": 4 * GIGABYTE}, 4),
        ("0::/job/step", {"job/memory.max": 3 * GIGABYTE, "job/step/memory.max": "max"}, 3),
        ("1:cpu:/\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": 2 * GIGABYTE}, 2),
    ],
)
def test_the_limit_of_a_container_or_a_job_counts(
    machine, tmp_path, monkeypatch, membership, limits, gigabytes
):
    machine(16)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path / "groups")
    memory.MEMBERSHIP.write_text(membership)
    for name, limit in limits.items():
        (file := memory.CGROUPS / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{limit}\n")
    assert memory.total() == memory.available() == gigabytes * GIGABYTE
