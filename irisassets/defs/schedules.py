"""A nightly look at the content of every file, for changes that names, sizes and times do not show."""

from collections.abc import Iterator

import dagster as dg

from irisassets.catalog import datasets
from irisassets.catalog.settings import Schedule
from irisassets.catalog.store import Store
from irisassets.defs import partitions
from irisassets.defs.jobs import JOB
from irisassets.tables import TABLES


def nightly_schedule(store: Store, when: Schedule) -> dg.ScheduleDefinition:
    @dg.schedule(
        when.cron, job=JOB, execution_timezone=when.timezone, default_status=dg.DefaultScheduleStatus.RUNNING
    )
    def nightly(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        """Runs every data set that has been run before. A run hashes all files and computes what differs."""
        names = datasets.prepare(store, TABLES).datasets
        partitions.align(context.instance, names)
        for name in sorted(store.datasets() & names.keys()):
            if not store.is_locked(name):
                yield dg.RunRequest(run_key=name, partition_key=name)

    return nightly
