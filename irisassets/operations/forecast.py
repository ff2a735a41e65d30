"""How long a run will take, and how much disk and memory, before it has computed anything."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import polars as pl

from irisassets import kernels
from irisassets.engine import memory
from irisassets.engine.coverage import Coverage
from irisassets.engine.run import Run
from irisassets.engine.table import Table
from irisassets.engine.workers import cores
from irisassets.errors import InputError
from irisassets.operations import pace
from irisassets.study.algorithms import REGISTRIES
from irisassets.study.settings import Compute
from irisassets.study.snapshot import Snapshot

# On the machine that the prices were measured on.
START_SECONDS = 12.0  # that no worker shares: Dagster, the views and the report
COMPILE_SECONDS = 40.0
WORKER_SECONDS = 2.0  # to start one

PROCESS_BYTES = 500_000_000  # of the run's own process, and of each worker before it opens an image


@dataclass(frozen=True)
class Forecast:
    run: Run[Snapshot]
    chosen: Sequence[Table]
    compute: Compute

    @cached_property
    def tables(self) -> pl.DataFrame:
        """What each table lacks, and what that takes on this machine."""
        rows = []
        for table, coverage in self._coverages.items():
            count, (seconds, size) = coverage.rows_to_compute, self._prices[table]
            rows.append((table.name, self.run.state(table), count, self._slowness * seconds, size / 1e6))
        names = ["table", "state", "rows_to_compute", "cpu_seconds", "megabytes"]
        return pl.DataFrame(rows, names, orient="row")

    @cached_property
    def wanted_workers(self) -> int:
        """Unless a number is given, none is started for less work than its start takes."""
        if self.compute.workers or self._plug_ins:  # the price of a plug-in is not known
            return self.compute.workers or cores()
        return max(1, min(cores(), int(self._seconds / WORKER_SECONDS)))

    @property
    def is_small(self) -> bool:
        """Whether the run's own process should do the work, since starting a worker would take about as long."""
        return self._seconds < 2 * WORKER_SECONDS and not (
            self.compute.workers or self.compute.dask or self._plug_ins
        )

    @cached_property
    def workers(self) -> int:
        """As many as the memory holds, of those wanted. It is an error if the machine is too small for one."""
        if self.compute.dask:  # the cluster does the heavy work, with memory that is not known here
            return self.wanted_workers
        needs = [
            (table.price.memory_per_pixel * self._pixels[name], name)
            for table in self.chosen
            for name in self._images(table)
        ]
        need, largest = max(needs, default=(0, None))
        each = PROCESS_BYTES + need
        if largest and PROCESS_BYTES + each > memory.total():
            raise InputError(
                f"{largest} has {self._pixels[largest] / 1e6:.3g} megapixels. A run on it takes about "
                f"{in_bytes(PROCESS_BYTES + each)} of memory, and there is only {in_bytes(memory.total())}. Scale such "
                "images down, since an iris needs only about 200 pixels across, or use a larger machine."
            )
        return max(1, min(self.wanted_workers, (memory.available() - PROCESS_BYTES) // each))

    def sentences(self) -> list[str]:
        rows, seconds, megabytes = (
            self.tables.select("rows_to_compute", "cpu_seconds", "megabytes").sum().row(0)
        )
        if not rows:
            return []
        if self.compute.dask:
            taken = f"{_duration(seconds)} of CPU time"
        else:
            alone = (START_SECONDS + COMPILE_SECONDS * kernels.share_uncompiled()) * self._slowness
            taken = f"{_duration(alone + seconds / min(self.workers, cores()))} with {_workers(self.workers)}"
        said = [f"This will take about {taken}, and add about {in_bytes(1e6 * megabytes)} to the catalog."]
        if self.workers < self.wanted_workers:
            said.append(f"The free memory is too little for {_workers(self.wanted_workers)}.")
        if self._plug_ins:
            said.append(f"That takes {', '.join(self._plug_ins)} to be as quick as the built-in methods.")
        if 1e6 * megabytes > (free := shutil.disk_usage(self.run.store.root).free):
            said.append(f"Only {in_bytes(free)} of disk is free. If it fills up, the work so far is kept.")
        return said

    @cached_property
    def _plug_ins(self) -> list[str]:
        used = self.run.snapshot.algorithms
        return [each.name for each in used if each.name not in REGISTRIES[each.kind].built_in]

    @cached_property
    def _coverages(self) -> dict[Table, Coverage]:
        return {table: self.run.coverage(table) for table in self.chosen}

    def _images(self, table: Table) -> set[str]:
        """Those for which the table lacks rows."""
        patches = self._coverages[table].missing if self.run.plan(table).per_image else []
        return {name for patch in patches for name in patch.items}

    @cached_property
    def _pixels(self) -> dict[str, int]:
        """Only of the images that there is work for, since counting reads the file."""
        files, images = self.run.snapshot.files, self.run.snapshot.images
        return {
            name: files[images[name].path].pixels(name)
            for name in set().union(*map(self._images, self.chosen))
        }

    @cached_property
    def _slowness(self) -> float:
        return pace.slowness(self._seconds)

    @property
    def _seconds(self) -> float:
        return sum(seconds for seconds, _ in self._prices.values())

    @cached_property
    def _prices(self) -> dict[Table, tuple[float, float]]:
        return {table: self._price(table) for table in self.chosen}

    def _price(self, table: Table) -> tuple[float, float]:
        """The CPU seconds and the bytes of the rows that are lacking."""
        price, plan, design = table.price, self.run.plan(table), self.run.snapshot.design
        seconds = size = 0.0
        for patch in self._coverages[table].missing:
            images = patch.items if plan.per_image else design.subsets[patch.block.subset]
            cells = plan.frame[[cell.position for cell in patch.cells]].with_columns(
                pictures=len(images),
                megapixels=fmean(self._pixels[name] for name in images) / 1e6 if plan.per_image else None,
                pairs=pl.lit(design.comparisons["pairs"].max() or 0),
            )
            costs = cells.with_columns(seconds=price.milliseconds / 1000, size=price.disk_bytes)
            seconds += len(patch.items) * float(costs["seconds"].sum())
            size += len(patch.items) * float(costs["size"].sum())
        return seconds, size


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{5 * math.ceil(seconds / 5)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


def in_bytes(count: float) -> str:
    return f"{math.ceil(count / 1e6):,} MB" if count < 1e9 else f"{count / 1e9:,.1f} GB"


def _workers(count: int) -> str:
    return "one worker" if count == 1 else f"{count} workers"
