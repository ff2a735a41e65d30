"""A whole run: what each table costs, how much of that is the engine, and what was foreseen."""

import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager

import polars as pl

from irisassets import Catalog
from irisassets.engine.run import Run
from irisassets.engine.store import Store
from irisassets.engine.workers import THIS_PROCESS
from irisassets.operations import datasets, status
from irisassets.operations.forecast import Forecast
from irisassets.render.formats import table
from irisassets.study.settings import Compute
from irisassets.tables import TABLES

SCIENCE = tuple(
    f"irisassets.{name}"
    for name in ("compression", "datasets", "evaluation", "fusion", "quality", "recognition", "segmentation")
)


@contextmanager
def clocked():
    """Gives CPU seconds by whether a science package was at work, sampled every few milliseconds."""
    seconds, last = Counter(), time.process_time()

    def sample(_, frame):
        nonlocal last
        while frame and not frame.f_globals.get("__name__", "").startswith(SCIENCE):
            frame = frame.f_back
        now = time.process_time()
        seconds["science" if frame else "engine"] += now - last
        last = now

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
    try:
        yield seconds
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        sample(None, None)


def add(store, images, ground_truth, manifest, grid, subjects):
    catalog = Catalog.create(store.root)
    catalog.add("timed", images, ground_truth=ground_truth, manifest=manifest, grid=grid, subjects=subjects)


def report(scratch, source):
    store = Store(scratch / "catalog")
    add(store, *source)
    rows = []
    with datasets.locked(store, "timed", print) as snapshot:
        run = Run(snapshot, TABLES)
        images, pairs = len(snapshot.images), snapshot.design.comparisons["pairs"].max()
        foreseen = Forecast(run, TABLES, Compute(workers=1)).tables
        for stored in TABLES:
            with clocked() as seconds:
                run.materialise(stored, THIS_PROCESS)
            size = status.disk_use(store.folder(stored.name, "timed"))
            rows.append((stored.name, seconds["science"] + seconds["engine"], seconds["engine"], size / 1e6))
    costs = pl.DataFrame(rows, ["table", "seconds", "in_the_engine", "megabytes"], orient="row").with_columns(
        foreseen_seconds=foreseen["cpu_seconds"], foreseen_megabytes=foreseen["megabytes"]
    )
    total = costs.sum().with_columns(table=pl.lit("all"))
    print(f"{images:,} images, {pairs:,} pairs\n{table(pl.concat([costs, total]))}")
    print(f"{total['seconds'].item() / images:.2f} s of CPU for each image.")
    with_report, idle = (timed_run(store) for _ in range(2))
    print(
        f"Dagster and the report: {with_report['cpu']:.1f} s. A run with nothing to do: {idle['wall']:.1f} s."
    )


def compare_workers(scratch, source):
    runs = {}
    for workers in (1, 2):
        store = Store(scratch / f"catalog-{workers}")
        add(store, *source)
        runs[workers] = timed_run(store, "--workers", str(workers))
        print(
            f"{workers} workers:", ", ".join(f"{name} {value:,.0f}" for name, value in runs[workers].items())
        )
    print(f"Two are {runs[1]['wall'] / runs[2]['wall']:.2f} times as fast as one.")


def timed_run(store, *options):
    """Seconds, and the memory of the largest process so far (on Linux)."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [sys.executable, "-m", "irisassets", "--catalog", store.root, "run", *options]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"wall": time.monotonic() - start, "cpu": cpu, "megabytes": after.ru_maxrss / 1000}
