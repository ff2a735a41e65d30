"""The one mechanism behind every table: find what is stored, compute the rest in parallel, publish."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Literal

import polars as pl

from irisassets.catalog.coverage import Coverage, Patch, cover
from irisassets.catalog.parts import Part, scan
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Table
from irisassets.catalog.work import Input, Work
from irisassets.catalog.workers import Workers
from irisassets.errors import InputError

UNIT_SECONDS = 20.0  # a unit stores its rows after this long, which bounds what a kill can lose
UNIT_ROWS = 40_000  # these three bound a worker's memory
UNIT_ITEMS = 256
UNIT_SOURCE_BYTES = 32_000_000

State = Literal["current", "stale", "missing"]
Progress = Callable[[int, int], None]  # rows done, rows to compute


@dataclass(frozen=True)
class Outcome:
    rows: int
    computed: int


class Run:
    """Brings one study's tables up to date. Whoever changes anything must hold the data set's lock."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.store = study.store
        self._parts: dict[Table, list[Part]] = {}
        self._current: set[Table] = set()
        self._unpublished: list[Table] = []

    def parts(self, table: Table) -> list[Part]:
        """The table as this run has made it, or else as it is published."""
        if table not in self._parts:
            self._parts[table] = self.store.published(table.name, self.study.name)
        return self._parts[table]

    def scan(self, table: Table) -> pl.LazyFrame:
        files = [part.path for part in self.parts(table)]
        return scan(files) if files else table.schema.to_frame(eager=False)

    def state(self, table: Table) -> State:
        if table not in self._current:
            if self._snapshot(table) is None:
                return "missing"
            if not cover(self.study.blocks(table), self.parts(table)).is_exactly(self.parts(table)):
                return "stale"
            self._current.add(table)
        return "current"

    def require(self, *tables: Table) -> None:
        for table in tables:
            if (state := self.state(table)) != "current":
                raise InputError(
                    f"The table {table.name} is {state} for {self.study.name}. Materialise it first, or "
                    f"everything with `irisassets run {self.study.name}`."
                )

    def coverage(self, table: Table) -> Coverage:
        return cover(
            self.study.blocks(table), self.parts(table) + self.store.spare(table.name, self.study.name)
        )

    def materialise(self, table: Table, workers: Workers, progress: Progress = lambda *_: None) -> Outcome:
        """A new table shows at once. One that replaces an older one waits for `publish`."""
        self.require(*table.reads)
        state, computed = self.state(table), []
        if state != "current":
            coverage = self.coverage(table)
            try:
                computed = list(self._compute(table, coverage.missing, workers, progress))
            except BrokenExecutor:
                raise InputError(
                    "A worker process was killed, perhaps for lack of memory. Run again, with fewer --workers if "
                    "it recurs; the work so far is kept."
                ) from None
            self._parts[table] = self._stored(table, coverage) + computed
            self._current.add(table)
        if state != "current" or self._snapshot(table) != self.study.snapshot:
            self._unpublished.append(table)
        if state == "missing" and self._unpublished == [table]:
            self.publish()
        return Outcome(sum(part.rows for part in self.parts(table)), sum(part.rows for part in computed))

    def withdraw(self, table: Table) -> None:
        """Drop the rows that are no longer wanted, and compute nothing."""
        if self.state(table) == "stale":
            self._parts[table] = self._stored(table, cover(self.study.blocks(table), self.parts(table)))
            self._unpublished.append(table)

    def publish(self) -> None:
        """Swap in all changed tables together, so that queries during a long run see one consistent state."""
        while self._unpublished:
            table = self._unpublished.pop(0)
            snapshot = self.study.snapshot if table in self._current else "incomplete"
            self.store.publish(table, self.study.name, self._parts[table], snapshot)
            folder = self.store.folder(table.name, self.study.name)
            self._parts[table] = [replace(part, path=folder / part.path.name) for part in self._parts[table]]

    def _snapshot(self, table: Table) -> str | None:
        return self.store.snapshot(table.name, self.study.name)

    def _stored(self, table: Table, coverage: Coverage) -> list[Part]:
        """Parts are immutable, so what is wanted of a partly wanted one is copied."""
        parts = list(coverage.whole)
        for part, patch in coverage.partial:
            rows = scan([part.path]).filter(pl.col(table.item).is_in(patch.items)).collect()
            if table.cell:
                cells = pl.DataFrame(patch.cells, schema=list(table.cell), orient="row")
                rows = rows.join(cells, on=table.cell, how="semi", maintain_order="left")
            folder = self.store.spare_folder(table.name, self.study.name)
            parts.append(Part.write(folder, [rows], patch.item_keys, patch.cell_keys))
        return parts

    def _compute(
        self, table: Table, missing: list[Patch], workers: Workers, progress: Progress
    ) -> Iterator[Part]:
        total = waiting = sum(patch.rows for patch in missing)
        done = 0
        queue = deque(missing)
        running: dict[Future[Part], Patch] = {}
        pace: dict[Block, int] = {}  # items that fit in a unit's time, once one has run out of it
        while queue or running:
            progress(done, total)
            while queue and len(running) < workers.count:
                patch = queue.popleft()
                # Units shrink towards the end, so that the workers finish together.
                share = max(waiting // (2 * workers.count - 1), total // (16 * workers.count))
                size = max(1, min(share, UNIT_ROWS) * len(patch.items) // max(patch.rows, 1))
                size = self._fitting(table, patch.items[: min(size, pace.get(patch.block, size), UNIT_ITEMS)])
                if patch.items[size:]:
                    queue.appendleft(replace(patch, items=patch.items[size:]))
                unit = replace(patch, items=patch.items[:size])
                place = workers.local if unit.block.given and workers.local else workers
                running[place.executor.submit(self._work(table, unit))] = unit
                waiting -= unit.rows
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                unit, part = running.pop(future), future.result()
                rest = replace(unit, items=unit.items[len(part.items) :])
                if rest.items:
                    queue.appendleft(rest)
                    pace[unit.block] = 2 * len(part.items)
                waiting += rest.rows
                done += unit.rows - rest.rows
                yield part

    def _fitting(self, table: Table, items: list[str]) -> int:
        """How many of these a worker can hold at once."""
        if table.item != "image_id":
            return len(items)
        sizes = (self.study.opened[self.study.images[name].path].size for name in items)
        return max(1, sum(total <= UNIT_SOURCE_BYTES for total in accumulate(sizes)))

    def _work(self, table: Table, unit: Patch) -> Work:
        given = unit.block.given
        images = set(unit.items) if table.item == "image_id" else None
        return Work(
            compute=table.compute,
            columns=table.columns,
            key=table.key,
            item_column=table.item,
            dataset=self.study.name,
            grid=self.study.grid,
            sizes=self.study.sizes,
            items=unit.item_keys,
            cells=unit.cell_keys,
            inputs={upstream.name: self._input(upstream, images) for upstream in table.reads},
            givens={item: given(item) for item in unit.items} if given else {},
            folder=self.store.spare_folder(table.name, self.study.name),
            seconds=UNIT_SECONDS,
        )

    def _input(self, table: Table, images: set[str] | None) -> Input:
        files: list[tuple[Path, frozenset[str] | None]] = []
        for part in self.parts(table):
            if images is not None and table.item == "image_id" and images.isdisjoint(part.items):
                continue
            if table.item == "condition":
                files.append((part.path, frozenset(part.items)))
            elif table.cell[:1] == ("condition",):
                files.append((part.path, frozenset(cell[0] for cell in part.cells)))
            else:
                files.append((part.path, None))
        return Input(table.schema, files)
