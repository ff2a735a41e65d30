"""A whole run: what each table costs, how much of that is the engine, and what all of IITD would cost."""

import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import Future
from contextlib import contextmanager

import polars as pl

from irisassets.catalog import datasets, maintenance
from irisassets.catalog.run import Run
from irisassets.catalog.store import Store
from irisassets.catalog.workers import Workers
from irisassets.formats import table
from irisassets.tables import TABLES

IITD_IMAGES, IITD_PAIRS = 2240, 99_203
BY_PAIRS = ("scores", "eers", "rejections")
SCIENCE = tuple(
    f"irisassets.{name}"
    for name in ("compression", "datasets", "evaluation", "fusion", "quality", "recognition", "segmentation")
)


class Here:
    """Does each task at once, in this thread, where the profiler sees it."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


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


def report(scratch, source):
    store = Store(scratch / "catalog")
    datasets.add(store, "timed", *source)
    datasets.prepare(store, TABLES)
    rows = []
    with datasets.locked(store, "timed", print) as snapshot:
        run, images, pairs = (
            Run(snapshot, TABLES),
            len(snapshot.images),
            snapshot.design.comparisons["pairs"].max(),
        )
        for stored in TABLES:
            with clocked() as seconds:
                run.materialise(stored, Workers(Here(), 2))
            rows.append(
                {"table": stored.name, "science_s": seconds["science"], "engine_s": seconds["engine"]}
            )
            rows[-1]["megabytes"] = maintenance.disk_use(store.folder(stored.name, "timed")) / 1e6
    with_report, idle = (timed_run(store) for _ in range(2))
    rows.append({"table": "Dagster, hashing", "science_s": 0, "engine_s": idle["cpu"], "megabytes": 0})

    costs = pl.DataFrame(rows, infer_schema_length=None)
    print(f"{images:,} images, {pairs:,} pairs\n{table(costs)}")
    science, engine = costs["science_s"].sum(), costs["engine_s"].sum()
    print(
        f"{science + engine:,.0f} s of CPU, {100 * engine / (science + engine):.1f} % of it outside the algorithms."
    )
    print(
        f"The report: {with_report['cpu'] - idle['cpu']:.1f} s. A run with nothing to do: {idle['wall']:.1f} s."
    )

    # The fixed cost of each cell is scaled with the pairs too, so the projection errs on the high side.
    factor = pl.when(pl.col("table").is_in(BY_PAIRS)).then(IITD_PAIRS / pairs).otherwise(IITD_IMAGES / images)
    hours, gigabytes = costs.select(
        (factor * (pl.col("science_s") + pl.col("engine_s"))).sum().alias("hours") / 3600,
        (factor * pl.col("megabytes")).sum() / 1000,
    ).row(0)
    print(f"All of IITD would take at most {hours:.1f} CPU hours and {gigabytes:.1f} GB.")


def compare_workers(scratch, source):
    runs = {}
    for workers in (1, 2):
        store = Store(scratch / f"catalog-{workers}")
        datasets.add(store, "timed", *source)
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
