"""Who is in each image, as arrays, and the pairs of images that are compared."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.arrays import Ints, Mask
from irisassets.catalog.work import Work


@dataclass(frozen=True)
class Roster:
    """The images in order of their names; everything else refers to them by position."""

    images: pl.DataFrame
    eyes: Ints
    impostors: Literal["first", "all"]

    @classmethod
    def of(cls, work: Work) -> Roster:
        return cls.from_images(work.scan("images"), work.grid.impostors)

    @classmethod
    def from_images(cls, images: pl.LazyFrame, impostors: Literal["first", "all"]) -> Roster:
        rows = images.select("image_id", "subject", "eye", "split").sort("image_id").collect()
        eyes = rows.select(pl.struct("subject", "eye").rank("dense") - 1).to_series().to_numpy()
        return cls(rows, eyes.astype(np.int64), impostors)

    @property
    def names(self) -> pl.Series:
        return self.images["image_id"]

    @cached_property
    def pairs(self) -> evaluation.Pairs:
        return evaluation.fvc_pairs(self.eyes, self.impostors)

    @cached_property
    def named_pairs(self) -> pl.DataFrame:
        return self.name(self.pairs.first, self.pairs.second, self.pairs.genuine)

    def name(self, first: Ints, second: Ints, genuine: Mask) -> pl.DataFrame:
        return pl.DataFrame({"enrolled": self.names[first], "probe": self.names[second], "genuine": genuine})

    def pairs_among(self, chosen: Mask, anew: bool) -> tuple[Ints, Ints, Mask]:
        """First, second and genuine. `anew` lets another image stand for an eye whose first is not chosen."""
        if anew and chosen.any():
            pairs, position = evaluation.fvc_pairs(self.eyes[chosen], self.impostors), np.flatnonzero(chosen)
            return position[pairs.first], position[pairs.second], pairs.genuine
        kept = chosen[self.pairs.first] & chosen[self.pairs.second]
        return self.pairs.first[kept], self.pairs.second[kept], self.pairs.genuine[kept]

    def positions(self, names: pl.Series) -> Ints:
        return names.cast(pl.Enum(self.names)).to_physical().to_numpy().astype(np.int64)

    def within(self, split: str) -> Mask:
        return ((self.images["split"] == split) | (split == "all")).to_numpy()

    def subjects(self, split: str) -> tuple[Ints, int]:
        """Each image's subject as a number from 0, or -1 outside the split; and how many subjects that has."""
        inside = self.within(split)
        people, numbers = np.unique(self.images["subject"].to_numpy()[inside], return_inverse=True)
        subjects = np.full(len(inside), -1)
        subjects[inside] = numbers
        return subjects, len(people)
