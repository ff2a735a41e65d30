"""Rerun a data set when its files, its settings or the algorithms change."""

import json
from contextlib import suppress

import dagster as dg

from irisassets.catalog import datasets, maintenance
from irisassets.catalog.hashing import code_digest, digest
from irisassets.catalog.run import Run
from irisassets.catalog.snapshot import Snapshot
from irisassets.catalog.store import Store
from irisassets.defs import partitions
from irisassets.defs.jobs import JOB
from irisassets.errors import InputError
from irisassets.tables import TABLES

MOST_FILES_IN_A_TICK = 2000


def change_sensor(store: Store, seconds: int) -> dg.SensorDefinition:
    @dg.sensor(job=JOB, minimum_interval_seconds=seconds, default_status=dg.DefaultSensorStatus.RUNNING)
    def changes(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Runs a data set once a change has been quiet for a tick, if it has been run before."""
        try:
            settings = datasets.prepare(store, TABLES)
        except InputError as error:
            return dg.SensorResult(skip_reason=str(error))
        partitions.align(context.instance, settings.datasets)

        before = json.loads(context.cursor or "{}")
        cursor, requests, remarks = {}, [], []
        for name in settings.datasets:
            seen, handled = before.get(name, (None, None))
            try:
                snapshot = Snapshot(store, settings, name)
                now = fingerprint(snapshot)
                if now != seen:
                    handled = None
                elif now != handled and not store.is_locked(name):
                    handled = now
                    if name in store.datasets() and _may_be_stale(snapshot):
                        requests.append(dg.RunRequest(partition_key=name))
            except InputError as error:
                now = None
                remarks.append(f"{name}: {error}")
            cursor[name] = (now, handled)
        reason = None if requests else " ".join(remarks) or "Nothing has changed and gone quiet."
        return dg.SensorResult(requests, reason, json.dumps(cursor))

    return changes


def fingerprint(snapshot: Snapshot) -> str:
    """Cheap enough for every tick: names, sizes and times instead of content."""
    files = []
    for path in snapshot.paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest(
        files,
        snapshot.paths,
        snapshot.survey,
        snapshot.dataset,
        snapshot.usable_metrics,
        snapshot.grids,
        snapshot.algorithms,
        code_digest(),
    )


def _may_be_stale(snapshot: Snapshot) -> bool:
    """A tick has a time limit, so the hashing of a large set is left to its run."""
    return len(snapshot.paths) > MOST_FILES_IN_A_TICK or bool(maintenance.outdated(Run(snapshot, TABLES)))
