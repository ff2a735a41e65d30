"""Rerun a data set when its files, its settings or the algorithms change."""

import json
from contextlib import suppress

import dagster as dg

from irisassets.catalog import datasets, upkeep
from irisassets.catalog.recipes import digest
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.compression import CODECS
from irisassets.defs import partitions
from irisassets.defs.jobs import JOB
from irisassets.errors import InputError
from irisassets.quality import METRICS
from irisassets.recognition import EXTRACTORS
from irisassets.segmentation import SEGMENTERS
from irisassets.tables import TABLES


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
                if name not in store.datasets():
                    handled = now
                elif now == seen != handled and not store.is_locked(name):
                    handled = now
                    if upkeep.stale(study, TABLES):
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
    families = (CODECS, METRICS, SEGMENTERS, EXTRACTORS)
    versions = [[(name, family[name].version) for name in family] for family in families]
    steps = [table.version for table in TABLES]
    return digest(
        files, study.paths, study.survey, study.dataset, study.grid, study.usable_metrics, versions, steps
    )
