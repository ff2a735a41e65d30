"""Where a catalog is, and what the machine allows."""

import errno
import os
import time
from pathlib import Path

from irisassets.engine import workers


def test_no_catalog_is_started_in_a_folder_that_cannot_be_made_private(
    irisassets, source, tmp_path, monkeypatch
):
    def chmod(path, mode):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    (tmp_path / "catalog").mkdir()
    monkeypatch.setattr(Path, "chmod", chmod)
    assert "belongs to another user" in irisassets("add", "mine", source / "images").err
    assert not list((tmp_path / "catalog").iterdir())


def test_there_are_no_more_workers_than_the_cpu_quota_allows(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda _: 1)
    with workers.start() as pool:
        assert pool.count == 1


def test_a_worker_whose_memory_has_grown_is_replaced_without_a_warning(recwarn):
    def grow(size):
        os.held = b"x" * size
        time.sleep(1.1 if size else 0)  # loky looks once a second
        return os.getpid()

    with workers.start(1) as pool:
        first, _, last = pool.executor.map(grow, [0, 400_000_000, 0])
    assert first != last and not recwarn
