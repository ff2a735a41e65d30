"""The experiment: its conditions, systems and subsets, crossed into a few small frames.

Each frame says which rows a table wants. With several grids, it is the union of what each grid asks for.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import get_args

import polars as pl

from irisassets import fusion
from irisassets.segmentation import Sizes
from irisassets.study.conditions import (
    UNCOMPRESSED,
    condition_names,
    conditions_of,
    each_condition,
    scenarios,
)
from irisassets.study.grids import Impostors, PlainGrid
from irisassets.study.pairs import PROTOCOL_NAMES, Protocol
from irisassets.study.subsets import subsets_of
from irisassets.study.systems import TRUTH, Systems, fusion_extractors, kept


@dataclass(frozen=True, eq=False)
class Design:
    grids: Sequence[PlainGrid]
    # Its columns: image_id, subject, eye, sample, split, has_truth, and any columns that `Protocol` takes.
    labels: pl.DataFrame
    sizes: Sizes
    usable_metrics: Sequence[str]
    mask_folders: Mapping[str, Set[str]]  # the images that each covers
    matchers: Sequence[str]  # the imported ones
    across: str | None  # the attribute in which the images of a pair differ
    group_by: Sequence[str]
    unlabelled: bool = False

    @cached_property
    def conditions(self) -> pl.DataFrame:
        return conditions_of(self.grids)

    @cached_property
    def subsets(self) -> dict[str, list[str]]:
        """By the names that a frame's column `images` uses for them."""
        return subsets_of(self.labels, self.partial_folders)

    @cached_property
    def systems(self) -> Systems:
        # Fusions are judged on the whole test half, so a folder that lacks some of it cannot take part.
        unfused = [name for name, covered in self.mask_folders.items() if set(self.subsets["test"]) - covered]
        has_truth = bool(self.subsets["all with truth"])
        return Systems(
            self.grids,
            self.mask_folders,
            self.partial_folders,
            unfused,
            self.matchers,
            has_truth,
            self.trains,
        )

    @cached_property
    def partial_folders(self) -> dict[str, Set[str]]:
        """The mask folders that leave images out."""
        return {
            name: covered for name, covered in self.mask_folders.items() if len(covered) < len(self.labels)
        }

    @cached_property
    def exported(self) -> pl.DataFrame:
        """The conditions under which another matcher scores the images."""
        return conditions_of([grid for grid in self.grids if grid.recognises])

    @cached_property
    def lists(self) -> list[tuple[str, str]]:
        """The condition and the scenario of each list of pairs that another matcher scores."""
        compressed = self.exported.filter(pl.col("condition") != UNCOMPRESSED).iter_rows(named=True)
        return [
            (UNCOMPRESSED, "CCC"),
            *((row["condition"], each) for row in compressed for each in scenarios(row)),
        ]

    def protocol_name(self, impostors: Impostors) -> str:
        """Which pairs are compared, in words."""
        name = "listed pairs" if "probes" in self.labels.columns else PROTOCOL_NAMES[impostors]
        return f"{name}, across {self.across}" if self.across else name

    @property
    def protocol_names(self) -> pl.Expr:
        """For a frame with the column `impostors`."""
        names = {each: self.protocol_name(each) for each in get_args(Impostors)}
        return pl.col("impostors").replace_strict(names, return_dtype=pl.String)

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        """Each system under each condition, with the side that it is compared to and the pairs that it takes."""
        key = ("condition", "segmenter", "extractor", "scenario")
        rows = self._frame(key, self._comparisons()).join(
            self.systems.segmenters.select(
                "segmenter", "role", "images", baseline=pl.coalesce("keeps", "segmenter")
            ),
            on="segmenter",
            maintain_order="left",
        )
        alike = pl.col("scenario") == "CCC"
        unchanged = pl.when(scenario="GT").then(pl.lit(TRUTH)).otherwise("baseline")
        rows = rows.with_columns(
            other_condition=pl.when(alike).then("condition").otherwise(pl.lit(UNCOMPRESSED)),
            other_segmenter=pl.when(alike).then("segmenter").otherwise(unchanged),
            impostors=pl.Series(
                [self.systems.impostors(name) for name in rows["extractor"]], dtype=pl.String
            ),
        )
        sets = rows.select("images", "impostors").rows()
        counts = {chosen: self._count_pairs(*chosen) for chosen in set(sets)}
        return rows.with_columns(pairs=pl.Series([counts[chosen] for chosen in sets], dtype=pl.Int64))

    @cached_property
    def measurements(self) -> pl.DataFrame:
        rows = (
            (condition, metric)
            for grid in self.grids
            for condition, metric in product(condition_names(grid), grid.metrics)
            if grid.measures and metric in self.usable_metrics
        )
        return self._frame(("condition", "metric"), rows)

    @cached_property
    def segmentations(self) -> pl.DataFrame:
        """What each segmenter that needs no training is applied to."""
        rows = self._frame(("condition", "segmenter"), self._segmentations(self.grids))
        return rows.join(
            self.systems.segmenters.select("segmenter", "images"), on="segmenter", maintain_order="left"
        )

    @cached_property
    def searches(self) -> pl.DataFrame:
        """The comparisons that are also made one-to-many."""
        rows = (
            cell
            for grid in self.grids
            for cell in product(condition_names(grid), grid.segmenters, grid.extractors)
            if grid.recognises and grid.identification
        )
        key = ["condition", "segmenter", "extractor"]
        return self.comparisons.filter(pl.col("scenario") != "GT").join(
            self._frame(key, rows), on=key, how="semi", maintain_order="left"
        )

    @cached_property
    def errors(self) -> pl.DataFrame:
        """Which masks are compared with which truth. The truth `relative` is the mask of the original."""
        grids = [grid for grid in self.grids if grid.measures]
        rows: list[tuple[str, ...]] = [
            (condition, name, "relative", "all")
            for grid in grids
            for condition, name in product(condition_names(grid), grid.segmenters)
        ]
        for truth in ("visible", "ring") if self.subsets["all with truth"] else ():
            rows += [(*found, truth, "all with truth") for found in self._segmentations(grids)]
            rows += [
                (UNCOMPRESSED, name, truth, "test with truth") for name in self.systems.with_role("fusion")
            ]
        return self._frame(("condition", "segmenter", "truth", "images"), rows)

    @property
    def fuses(self) -> bool:
        return any(grid.fusion for grid in self.grids)

    @property
    def trains(self) -> bool:
        return self.fuses and len(self.subsets["train with truth"]) >= fusion.MINIMUM_IMAGES

    def with_sizes(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with the data set's range of diameters, for algorithms that are told them."""
        return frame.with_columns(diameters=pl.lit([*self.sizes.pupil, *self.sizes.iris], pl.List(pl.Int64)))

    def _comparisons(self) -> Iterator[tuple[str, ...]]:
        systems = self.systems
        truth, of_fusion = ([TRUTH], ["CCC", "GT"]) if systems.has_truth else ([], ["CCC"])
        for grid in (grid for grid in self.grids if grid.recognises):
            names = (
                [*systems.on_originals(grid), *truth] if systems.has_own_segmenter(grid) else grid.segmenters
            )
            yield from product([UNCOMPRESSED], names, grid.extractors, ["CCC"])
            for row in (row for row in each_condition(grid) if row["codec"] != UNCOMPRESSED):
                keeps = grid.kept_boundaries and row["precompression"] is None
                names = [*grid.segmenters, *(kept(name) for name in grid.segmenters if keeps)]
                yield from product([row["condition"]], names, grid.extractors, scenarios(row))

            names = [*systems.on_originals(grid), *systems.with_role("fusion")]
            yield from product([UNCOMPRESSED], names, fusion_extractors(grid), of_fusion)
            yield from product([UNCOMPRESSED], truth, fusion_extractors(grid), ["CCC"])
        for matcher, (condition, scenario) in product(self.matchers, self.lists):
            yield condition, matcher, matcher, scenario

    def _segmentations(self, grids: Sequence[PlainGrid]) -> Iterator[tuple[str, ...]]:
        for grid in grids:
            yield from product([UNCOMPRESSED], self.systems.on_originals(grid))
            yield from product(condition_names(grid), grid.segmenters)

    def _count_pairs(self, subset: str, impostors: Impostors) -> int:
        labels = self.labels.lazy().filter(pl.col("image_id").is_in(self.subsets[subset]))
        return len(Protocol(labels, impostors).pairs.genuine)

    def _frame(self, columns: Sequence[str], rows: Iterable[tuple[str, ...]]) -> pl.DataFrame:
        """Each row once, with what its condition stands for."""
        frame = pl.DataFrame(sorted(set(rows)), dict.fromkeys(columns, pl.String), orient="row")
        return frame.join(self.conditions, on="condition", maintain_order="left")
