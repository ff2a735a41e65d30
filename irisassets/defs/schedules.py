"""A nightly look at the content of every file, for changes that names, sizes and times do not show."""

from collections.abc import Iterator

import dagster as dg

from irisassets.catalog import datasets
from irisassets.catalog.settings import Schedule
from irisassets.catalog.store import Store
from irisassets.defs import partitions
from irisassets.defs.jobs import JOB
from irisassets.errors import InputError
from irisassets.tables import TABLES


def nightly_schedule(store: Store, when: Schedule) -> dg.ScheduleDefinition:
    def nightly(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        """Runs every data set that has been run before. A run hashes all files and computes what differs."""
        names = datasets.prepare(store, TABLES).datasets
        partitions.align(context.instance, names)
        for name in sorted(store.datasets() & names.keys()):
            if not store.is_locked(name):
                yield dg.RunRequest(run_key=name, partition_key=name)

    running = dg.DefaultScheduleStatus.RUNNING
    try:
        return dg.schedule(when.cron, job=JOB, execution_timezone=when.timezone, default_status=running)(
            nightly
        )
    except dg.DagsterInvalidDefinitionError:
        raise InputError(
            f"Please mend {store.settings_file}:\n  schedule.cron: {when.cron!r} is no cron line. "
            "Write minute, hour, day, month and weekday, such as '0 2 * * *'."
        ) from None
