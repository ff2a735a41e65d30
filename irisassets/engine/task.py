"""What a worker is sent: some wanted rows, the inputs that they are made from, and the function that does it."""

import pickle
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import polars as pl
from threadpoolctl import ThreadpoolController

from irisassets.engine.parts import Part, Values

BATCH_SECONDS = 2.0  # between two looks at the clock

_libraries = cache(ThreadpoolController)  # finding them takes longer than a small task


@dataclass(frozen=True)
class Task:
    compute: Callable[..., pl.DataFrame | pl.LazyFrame]
    wanted: pl.DataFrame
    inputs: dict[str, pl.LazyFrame]
    per_image: bool
    items: dict[str, str]
    cells: dict[Values, str]
    schema: pl.Schema
    required: list[str]
    key: list[str]  # in the order by which the rows are sorted
    versions: list[tuple[str, str, str]]
    folder: Path
    seconds: float

    def __call__(self) -> Part:
        """Compute and store the rows. The part says how many of the images there was time for."""
        # Also on a cluster, where the order of a sum would depend on the threads.
        with _libraries().limit(limits=1):
            if self.per_image:
                rows, done = self._images()
            else:
                rows, done = self._rows(self.wanted.lazy(), self.inputs), 1
        # A part is never computed again, so a faulty one must never be stored.
        if gaps := [name for name in self.required if rows[name].has_nulls()]:
            raise ValueError(f"{self.compute.__module__} left {gaps} null")
        if rows.select(self.key).hash_rows().n_unique() < len(rows):
            raise ValueError(f"{self.compute.__module__} gave two rows the same {self.key}")
        return Part.write(
            self.folder, rows, dict(islice(self.items.items(), done)), self.cells, self.versions
        )

    def _images(self) -> tuple[pl.DataFrame, int]:
        deadline = time.monotonic() + self.seconds
        loaded = {name: rows.collect() for name, rows in self.inputs.items()}
        names, frames = pl.DataFrame({"image_id": list(self.items)}), []
        done, size = 0, 1
        while done < len(names) and (not done or time.monotonic() < deadline):
            started, batch = time.monotonic(), names[done : done + size]
            chosen = pl.col("image_id").is_in(batch["image_id"].implode())
            inputs = {
                name: rows.lazy().filter(chosen) if "image_id" in rows else rows.lazy()
                for name, rows in loaded.items()
            }
            frames.append(self._rows(batch.join(self.wanted, how="cross").lazy(), inputs))
            done += len(batch)
            size = max(1, int(size * min(16, BATCH_SECONDS / (time.monotonic() - started))))
        return pl.concat(frames).sort(self.key), done

    def _rows(self, wanted: pl.LazyFrame, inputs: Mapping[str, pl.LazyFrame]) -> pl.DataFrame:
        rows = self.compute(wanted, **inputs).lazy()
        absent = dict.fromkeys(self.schema.keys() - rows.collect_schema().keys(), pl.lit(None))
        found = rows.collect()
        if found.is_empty():
            return self.schema.to_frame()
        return found.with_columns(**absent).select(self.schema.names()).cast(self.schema)


def perform(prepare: Callable[[], None], task: bytes) -> Part:
    """The task comes pickled, since a worker with other versions might not even load it."""
    prepare()
    part: Part = pickle.loads(task)()
    return part
