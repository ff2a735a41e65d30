"""Going through a folder of images on all cores, with no catalog and no labels. No file is passed over in silence."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from irisassets import datasets
from irisassets.arrays import Grey
from irisassets.datasets.contents import Contents, look_into
from irisassets.datasets.decoding import Picture
from irisassets.datasets.depth import eight_bits
from irisassets.datasets.files import Listing, list_files
from irisassets.datasets.record_pictures import open_picture
from irisassets.engine import workers
from irisassets.errors import Failure, WorkerKilled
from irisassets.operations.progress import Reporter
from irisassets.render.formats import cell
from irisassets.study.files import SourceFile

TASK_FILES = 16  # so few that `look_into` opens them all, and finds a record that is named as a picture
WORKER_FILES = 100  # that take as long as starting a worker does
SAMPLE = 20  # files from which the depth and the colour of all are decided
# Files with these endings get no row, unless they hold a record. Any other file might be a damaged or encrypted image.
DOCUMENTS = {".csv", ".tsv", ".txt", ".md", ".toml", ".log", ".pdf", ".html", ".xlsx", ".docx"}

T = TypeVar("T")
R = TypeVar("R")
Row = dict[str, Any]  # of one image. It has its `path`, and a `problem` if the work on it failed.


@dataclass(frozen=True)
class Source:
    """One image of a batch."""

    file: bytes
    position: int | None  # from 1, if the file holds several images
    picture: Picture  # the samples as they are stored
    image: Grey


Job = tuple[str, Callable[[Source], Row]]  # a file's path, and the work on each of its images


@dataclass(frozen=True)
class Batch:
    folder: Path
    bit_depth: int | None
    grey: datasets.GreyFrom

    @classmethod
    def open(
        cls, folder: Path, grey: datasets.GreyFrom | None = None, without: Path | None = None
    ) -> tuple[Batch, Listing]:
        """It is an error if the folder has no image at all."""
        listing = list_files(folder.expanduser(), without)
        if not any(_look_into(listing.folder, [path]).images for path in listing.files):
            look_into(listing).require_images()
        bit_depth = datasets.find_bit_depth(_sample(listing))
        grey = grey or ("red" if datasets.in_colour(_sample(listing)) else "luma")
        return cls(listing.folder, bit_depth, grey), listing

    def rows(self, title: str, jobs: Iterable[Job], count: int, processes: int | None) -> Iterator[list[Row]]:
        """The rows of each job in turn; none for a document."""
        waiting, done = iter(jobs), 0
        tasks = iter(lambda: list(islice(waiting, TASK_FILES)), [])
        processes = processes or min(workers.cores(), count // WORKER_FILES + 1)
        processes = min(processes, count // TASK_FILES + 1)
        with Reporter(watched=True).table(title) as progress:
            for results in _in_order(self._perform, tasks, processes):
                yield from results
                progress(done := done + len(results), count)

    def _perform(self, task: Sequence[Job]) -> list[list[Row]]:
        cv2.setNumThreads(1)
        contents = _look_into(self.folder, [path for path, _ in task])
        results: list[list[Row]] = []
        for path, work in task:
            if path in contents.images:
                results.append([self._row(path, name, work) for name in contents.image_ids(path)])
            elif path in contents.refused or Path(path).suffix.lower() not in DOCUMENTS:
                results.append([{"path": path, "problem": contents.why_not(path)}])
            else:
                results.append([])
        return results

    def _row(self, path: str, name: str, work: Callable[[Source], Row]) -> Row:
        position = datasets.position_in(self.folder / path, name)
        try:
            file = SourceFile.hashed(self.folder / path).content()
            picture = open_picture(file, position)
            image = datasets.to_grey(eight_bits(picture, self.bit_depth, alone=True), self.grey)
            return {"path": name} | work(Source(file, position, picture, image))
        except Failure as failure:
            return {"path": name, "problem": str(failure)}

    def lines(self) -> Iterator[str]:
        if self.bit_depth:
            yield f"Files of over 8 bits were read as {self.bit_depth}-bit."
        if self.grey == "red":
            yield "Of colour images, the red channel was taken."


def _in_order(perform: Callable[[T], R], tasks: Iterator[T], processes: int) -> Iterator[R]:
    """Unlike an executor's `map`, it holds only a few tasks and results at any time."""
    if processes == 1:
        with threadpool_limits(1):
            yield from map(perform, tasks)
        return
    try:
        with workers.start(processes) as pool:
            submitted = (pool.executor.submit(perform, task) for task in tasks)
            running = deque(islice(submitted, 4 * processes))
            while running:
                yield running.popleft().result()
                running.extend(islice(submitted, 1))
    except BrokenExecutor:
        raise WorkerKilled(
            "A worker process was killed, perhaps for lack of memory. Run again, with fewer --workers if it recurs."
        ) from None


def _look_into(folder: Path, paths: list[str]) -> Contents:
    return look_into(Listing(folder, paths, []))


def _sample(listing: Listing) -> Iterator[bytes]:
    spread = listing.files[:: len(listing.files) // SAMPLE + 1]
    for path in _look_into(listing.folder, spread).images:
        with suppress(Failure):
            yield SourceFile.hashed(listing.folder / path).content()


def unopened(listing: Listing) -> list[Row]:
    """The rows of broken links and the like, for which there is no job."""
    return [{"path": entry.path, "problem": entry.reason} for entry in sorted(listing.unusable)]


@dataclass
class Tally:
    """How often each remark was made, with its first example. Remarks that differ only in figures count as one."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, tuple[str, str]] = field(default_factory=dict)

    def add(self, path: str, *remarks: str) -> None:
        for remark in remarks:
            self.counts[key := re.sub(r"\d[\d,.]*", "", remark)] += 1
            self.examples.setdefault(key, (cell(path), cell(remark)))

    def lines(self, heading: str) -> Iterator[str]:
        if self.counts:
            yield heading
        for key, count in self.counts.most_common():
            path, remark = self.examples[key]
            yield f"  {path} and {count - 1:,} more: {remark}" if count > 1 else f"  {path}: {remark}"
