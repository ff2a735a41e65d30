"""What the assets of one Dagster run share: the data set's lock, its snapshot, and the workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import dagster as dg

from irisassets.catalog import datasets, settings, workers
from irisassets.catalog.run import Run
from irisassets.catalog.store import Store
from irisassets.errors import InputError
from irisassets.progress import Reporter
from irisassets.tables import TABLES

PARTITION_TAG = "dagster/partition"


@dataclass
class Session:
    run: Run
    workers: workers.Workers
    reporter: Reporter


class Engine(dg.ConfigurableResource[Session]):
    """How a run computes. What it computes is in the catalog's irisassets.toml."""

    catalog: str
    workers: int | None = None
    dask: str | None = None
    verify: bool = False
    terminal: bool = False

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Session]:
        assert context.run and context.instance and context.log
        store = Store(self.catalog)
        reporter = Reporter(context.log, self.terminal)
        if (name := context.run.tags.get(PARTITION_TAG)) is None:
            raise InputError("A run covers one data set. Choose it as the partition.")
        datasets.prepare(store, TABLES)
        with datasets.locked(store, name, reporter.say, download=True) as snapshot:
            _fail_abandoned_run(context.instance, store, name, context.run.run_id)
            usual = settings.load(store).run
            dask = self.dask or (None if self.workers else usual.dask)
            with workers.start(self.workers or usual.workers, dask) as pool:
                yield Session(Run(snapshot, TABLES, self.verify), pool, reporter)
            (store.root / "locks" / f"{name}.run").unlink()


def _fail_abandoned_run(instance: dg.DagsterInstance, store: Store, name: str, run_id: str) -> None:
    """A killed run stays STARTED for ever. Whoever gets the lock next finds its id, and knows that it is dead."""
    holder = store.root / "locks" / f"{name}.run"
    earlier = instance.get_run_by_id(holder.read_text()) if holder.exists() else None
    if earlier and not earlier.is_finished:
        instance.add_run_tags(earlier.run_id, {"dagster/max_retries": "0"})
        instance.report_run_failed(earlier, f"Its process ended. Run {run_id} resumes the work.")
    holder.write_text(run_id)
