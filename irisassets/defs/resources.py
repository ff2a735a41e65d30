"""What the assets of one Dagster run share: the data set's lock, its snapshot, and the workers."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial

import dagster as dg

from irisassets.catalog import datasets, settings, workers
from irisassets.catalog.run import Run
from irisassets.catalog.store import Store
from irisassets.defs import changes, runs
from irisassets.defs.home import Home
from irisassets.errors import InputError
from irisassets.progress import Reporter
from irisassets.tables import TABLES


@dataclass
class Session:
    run: Run
    workers: workers.Workers
    reporter: Reporter
    judging: Callable[
        [], AbstractContextManager[None]
    ]  # around each step, whose errors a resource never sees


class Engine(dg.ConfigurableResource[Session]):
    """How a run computes. What it computes is in the catalog's irisassets.toml."""

    catalog: str
    workers: int | None = None
    dask: str | None = None
    terminal: bool = False

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Session]:
        assert context.run and context.instance and context.log
        instance, run_id = context.instance, context.run.run_id
        store = Store(self.catalog)
        home, reporter = Home.of(store), Reporter(context.log, self.terminal)
        judging = partial(runs.judging, instance, run_id, self.terminal)
        with judging():
            store.require()
            runs.claim(instance, home, context.run)
            if (name := context.run.tags.get(runs.PARTITION_TAG)) is None:
                raise InputError("A run covers one data set. Choose it as the partition.")
            runs.end_abandoned(instance, home, without_retry=name)  # this run resumes its work
            with runs.alive(home, run_id):
                datasets.prepare(store, TABLES).dataset(name)
                with datasets.locked(store, name, reporter.say, download=True) as snapshot:
                    instance.add_run_tags(run_id, {runs.INPUTS_TAG: changes.fingerprint(snapshot)})
                    run = Run(snapshot, TABLES, verify=context.run.tags.get(runs.VERIFY_TAG) == "true")
                    usual = settings.load(store).run
                    dask = self.dask or (None if self.workers else usual.dask)
                    with workers.start(self.workers or usual.workers, dask) as pool:
                        yield Session(run, pool, reporter, judging)
