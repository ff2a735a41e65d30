"""Rerun a data set when its files, its settings or the algorithms change."""

import json
from contextlib import suppress

import dagster as dg

from irisassets.catalog import datasets, upkeep
from irisassets.catalog.recipes import digest
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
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
                study = Study(store, settings, name)
                now = fingerprint(study)
                if now != seen:
                    handled = None
                elif now != handled and not store.is_locked(name):
                    handled = now
                    if name in store.datasets() and _may_be_stale(study):
                        requests.append(dg.RunRequest(partition_key=name))
            except InputError as error:
                now = None
                remarks.append(f"{name}: {error}")
            cursor[name] = (now, handled)
        reason = None if requests else " ".join(remarks) or "Nothing has changed and gone quiet."
        return dg.SensorResult(requests, reason, json.dumps(cursor))

    return changes


def fingerprint(study: Study) -> str:
    """Cheap enough for every tick: names, sizes and times instead of content."""
    files = []
    for path in [*study.paths, *sorted((study.store.imports / study.name).rglob("*.parquet"))]:
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest(files, study.paths, study.survey, study.dataset, study.usable_metrics, study.methods)


def _may_be_stale(study: Study) -> bool:
    """A tick has a time limit, so the hashing of a large set is left to its run."""
    return len(study.paths) > MOST_FILES_IN_A_TICK or bool(upkeep.stale(study, TABLES))
