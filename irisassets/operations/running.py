"""Bringing a data set's tables up to date. Dagster's assets call this, and so do the tests."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import cv2
import polars as pl

from irisassets import warm_up
from irisassets.engine import workers
from irisassets.engine.run import Outcome, Run
from irisassets.engine.store import Store
from irisassets.engine.table import Table
from irisassets.errors import InputError
from irisassets.operations import changes, datasets
from irisassets.operations.changes import LastRun
from irisassets.operations.forecast import Forecast
from irisassets.operations.progress import Reporter
from irisassets.results import connection, fingerprint
from irisassets.study.settings import Compute
from irisassets.study.snapshot import Snapshot
from irisassets.tables import TABLES, notes


def without_work(store: Store, name: str, reporter: Reporter) -> dict[str, Outcome] | None:
    """The data set's tables, if its last run finished and another would change neither its tables nor its report.

    This spares Dagster, which takes seconds to load and to record a run. Whatever goes wrong here is left for a
    real run to meet, so that the UI shows it too.
    """
    last = LastRun.read(store, name)
    if last and last.finished and store.dagster_home.exists():
        with suppress(InputError), datasets.locked(store, name, reporter.say, download=True) as snapshot:
            run = Run(snapshot, TABLES)
            if run.is_settled() and fingerprint.is_written(store, name, fingerprint.of(run)):
                for note in notes.everything(run):
                    reporter.say(note)
                with connection.connect(store, name) as opened:
                    say_problems(connection.rows(opened, "FROM problems"), reporter)
                return {
                    table.name: Outcome(sum(part.rows for part in run.parts(table)), 0) for table in TABLES
                }
    return None


@contextmanager
def started(
    store: Store, name: str, reporter: Reporter, tables: Sequence[Table] = TABLES, download: bool = True
) -> Iterator[Run[Snapshot]]:
    """A run that holds the data set's lock. It checks every stored byte, so no row is computed from damaged ones."""
    datasets.prepare(store, tables).dataset(name)
    with ExitStack() as stack:
        try:
            snapshot = stack.enter_context(datasets.locked(store, name, reporter.say, download))
        except InputError:
            LastRun().write(store, name)
            raise
        yield Run(snapshot, tables, verify=True)


@contextmanager
def workers_for(
    run: Run[Snapshot], chosen: Sequence[Table], compute: Compute, reporter: Reporter
) -> Iterator[workers.Workers]:
    """Say what lies ahead, and start as many workers as the memory holds."""
    forecast = Forecast(run, chosen, compute)
    for note in filter(
        None, (run.snapshot.metrics_note, *notes.on_design(run.snapshot), *forecast.sentences())
    ):
        reporter.say(note)
    started = _in_this_process() if forecast.is_small else workers.start(forecast.workers, compute.dask)
    with warm_up.meanwhile(), started as pool:
        yield pool


@contextmanager
def _in_this_process() -> Iterator[workers.Workers]:
    """A task leaves OpenCV with one thread, and this process may be the user's notebook."""
    threads = cv2.getNumThreads()
    try:
        yield workers.THIS_PROCESS
    finally:
        cv2.setNumThreads(threads)


def update(
    run: Run[Snapshot], chosen: Sequence[Table], pool: workers.Workers, reporter: Reporter
) -> Iterator[tuple[Table, Outcome]]:
    """Bring the chosen tables up to date, and give each as soon as its rows can be queried."""
    # Before any work, which could not be published if a later table lacks its input.
    run.require(*(upstream for table in chosen for upstream in table.reads if upstream not in chosen))
    inputs = changes.fingerprint(run.snapshot) if len(chosen) == len(run.tables) else None
    if inputs:
        LastRun(inputs).write(run.store, run.name)
    waiting = {}
    for table in chosen:
        with reporter.table(table.name) as progress:
            outcome = waiting[table] = run.materialise(table, pool, progress)
        reporter.finished(table.name, outcome.rows, outcome.computed)
        if table is chosen[-1]:
            run.publish()
        if not run.unpublished:
            yield from waiting.items()
            waiting.clear()
    if inputs:
        LastRun(inputs, finished=True).write(run.store, run.name)
    for note in notes.on_results(run):
        reporter.say(note)


def say_problems(problems: pl.DataFrame, reporter: Reporter) -> None:
    """How many files were skipped or are suspect, without their names."""
    kinds = problems.filter(harmless=False).group_by("kind").len().sort("kind")
    if counts := ", ".join(f"{count:,} {kind}" for kind, count in kinds.rows()):
        reporter.say(f'Problems: {counts}. See: irisassets sql "from problems where not harmless"')
