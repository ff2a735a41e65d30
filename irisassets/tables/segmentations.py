"""Any segmenter's result by its name, whichever table holds it."""

from collections.abc import Collection

from irisassets.arrays import Shape
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.work import Work
from irisassets.segmentation import Segmentation
from irisassets.tables import fused_masks, ground_truth, masks, outlines

TRUTH = "truth"  # the ground truth's own boundaries
KEPT = "@original"  # as in caht@original: the boundaries found before compression

READS = (masks.TABLE, fused_masks.TABLE, ground_truth.TABLE)


class Found:
    """The current image's segmentations. Equal ones are one object, so work on them can be shared."""

    def __init__(self, work: Work, shape: Shape, conditions: Collection[str]) -> None:
        self.shape = shape
        self.truth = ground_truth.truth(work, shape)
        rows = work.rows("masks", {UNCOMPRESSED, *conditions}) + work.rows("fused_masks", conditions)
        self._rows = {(row["condition"], row["segmenter"]): row for row in rows}
        self._made: dict[object, Segmentation] = {}

    def get(self, condition: str, segmenter: str) -> Segmentation | None:
        if segmenter == TRUTH:
            return self.truth if self.truth and not self.truth.failure else None
        if segmenter.endswith(KEPT):
            condition, segmenter = UNCOMPRESSED, segmenter.removesuffix(KEPT)
        if (row := self._rows.get((condition, segmenter))) is None:
            return None
        content = (*(row["pupil"] or ()), *(row["limbus"] or ()), row["visible"], row["failure"])
        if content not in self._made:
            self._made[content] = outlines.from_row(row, self.shape)
        return self._made[content]
