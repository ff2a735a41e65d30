"""Finding one eye's rows in a data set's tables."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import polars as pl

from irisassets import compression
from irisassets.arrays import Grey
from irisassets.engine.store import Store
from irisassets.engine.table import Table
from irisassets.errors import InputError
from irisassets.results import connection
from irisassets.results.eye import Eye
from irisassets.segmentation import SEGMENTERS as ALGORITHMS
from irisassets.segmentation import Segmentation, Sizes, retouched, segment_all
from irisassets.segmentation.framing import Framing
from irisassets.study import settings
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.tables import outlines, stored
from irisassets.tables.decoding import Original
from irisassets.tables.mapping import Row
from irisassets.tables.pictures.fused_masks import FUSED_MASKS
from irisassets.tables.pictures.masks import MASKS
from irisassets.tables.pictures.variants import VARIANTS
from irisassets.tables.sources.ground_truth import GROUND_TRUTH
from irisassets.tables.sources.images import IMAGES
from irisassets.tables.sources.segmenters import SEGMENTERS

MOST_LISTED = 30  # of more names than this, an error gives only the nearest

_WHY_MISSING = {  # for each role, why its segmenters may lack an image
    "folder": "It has those of the masks in its folder, under the condition 'none'.",
    "fusion": "A fusion has those of the test half, under the condition 'none'.",
    "kept": "It keeps those of the uncompressed image, which has none. Run the data set again.",
    "truth": "That image has no ground truth.",
    "imported": "It is an imported matcher, which gives only scores. Pass another `segmenter`.",
    "displaced": "It was a plug-in, which cannot be run under a name that a built-in segmenter has now.",
}


class EyeLoader:
    """The eyes of one data set. It reads the catalog alone, so the source folders need not be there."""

    def __init__(self, store: Store, dataset: str) -> None:
        store.require_sources()
        self.store, self.dataset = store, dataset
        self._settings = settings.load(store).dataset(dataset)
        tables = (IMAGES, VARIANTS, GROUND_TRUTH, MASKS, FUSED_MASKS)
        published = [store.published(table.name, dataset) for table in tables]
        if not any(published):
            raise InputError(f"{dataset} has no results yet. Compute them with `irisassets run {dataset}`.")
        self._tables = {table: stored.read(store, table, dataset) for table in tables}
        snapshots = {found.snapshot for found in published if found}
        if len(snapshots) > 1 or "incomplete" in snapshots:
            raise InputError(
                f"Only some tables of {dataset} were updated, so a mask may not be that of its image. "
                f"Finish with `irisassets run {dataset}`."
            )

    def eye(self, image_id: str, condition: str, segmenter: str) -> Eye:
        source = self._original(image_id)
        original = source.pixels
        variant = self._variant(image_id, condition)
        file, crop = variant["bitstream"], (variant["crop_x"], variant["crop_y"])
        image = original.copy() if file is None else compression.decode(variant["codec"], file)

        def restored(row: Row | None) -> Segmentation | None:
            """Stored rows are in the original's frame."""
            if row is None:
                return None
            # A copy, since `outlines` shares its objects and the user may draw on this one's masks.
            found = deepcopy(outlines.from_row(row, original.shape))
            return replace(found, confidence=row.get("confidence")).seen_from(*crop, image.shape)

        def framing() -> Framing | None:
            return source.framing_for(image, crop, self._sizes)

        role, finder = self._role(segmenter)
        truth = restored(self._row(GROUND_TRUTH, image_id=image_id))
        found = truth
        if role != "truth":
            under = UNCOMPRESSED if role == "kept" else condition
            table = FUSED_MASKS if role == "fusion" else MASKS
            found = restored(self._row(table, image_id=image_id, condition=under, segmenter=finder))
        if found is None and role in ("built in", "plug-in"):
            found = segment_all(image, [finder], self._sizes, framing())[finder]
        if found is None:
            raise InputError(
                f"The segmenter {segmenter!r} has no boundaries for {image_id!r} under the condition {condition!r}. "
                f"{_WHY_MISSING[role]}"
            )
        unrolled = image
        if role in ("built in", "plug-in", "kept") and ALGORITHMS[finder].retouch:
            unrolled = retouched(image, finder, self._sizes, framing())
        return Eye(
            self.dataset, image_id, condition, segmenter, original, image, file, crop, found, truth, unrolled
        )

    def original(self, image_id: str) -> Grey:
        return self._original(image_id).pixels

    def _original(self, image_id: str) -> Original:
        if (row := self._row(IMAGES, image_id=image_id)) is None:
            raise self._unknown("image", image_id, self._names(IMAGES, "image_id"))
        return Original(row["png"], (row["height"], row["width"]))

    def _variant(self, image_id: str, condition: str) -> Row:
        if (row := self._row(VARIANTS, image_id=image_id, condition=condition)) is None:
            raise self._unknown("condition", condition, self._names(VARIANTS, "condition"))
        if row["failure"]:
            raise InputError(
                f"{image_id!r} has no file under the condition {condition!r}: {row['failure']}. Choose another."
            )
        return row

    def _role(self, segmenter: str) -> tuple[str, str]:
        """What kind of segmenter it is, and the one under whose name its boundaries are stored."""
        for row in self._segmenters.filter(segmenter=segmenter).iter_rows(named=True):
            if row["role"] == "plug-in" and segmenter in ALGORITHMS.built_in:
                return "displaced", segmenter
            return row["role"], row["keeps"] or segmenter
        if segmenter in ALGORITHMS:
            return "built in" if segmenter in ALGORITHMS.built_in else "plug-in", segmenter
        listed = self._segmenters.filter(pl.col("role") != "imported")["segmenter"]
        raise self._unknown("segmenter", segmenter, [*listed, *ALGORITHMS])

    @cached_property
    def _segmenters(self) -> pl.DataFrame:
        rows = stored.read(self.store, SEGMENTERS, self.dataset).collect()
        if len(rows):
            return rows
        # Catalog format 1 lacks the table, and only its view can tell the roles.
        with connection.connect(self.store, self.dataset, read_only=True) as opened:
            return connection.rows(opened, "FROM segmenters")

    @property
    def _sizes(self) -> Sizes:
        pupil, iris = self._settings.pupil_diameters, self._settings.iris_diameters
        if not (pupil and iris):
            raise InputError(
                f"The settings of {self.dataset} lack pupil_diameters or iris_diameters, which a segmenter needs. "
                f"`irisassets run {self.dataset}` estimates them."
            )
        return Sizes(pupil, iris)

    def _row(self, table: Table, **key: str) -> Row | None:
        return next(self._tables[table].filter(**key).collect().iter_rows(named=True), None)

    def _names(self, table: Table, column: str) -> pl.Series:
        return self._tables[table].select(column).unique().collect().to_series()

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> InputError:
        names = sorted(set(known))
        if len(names) <= MOST_LISTED:
            advice = f"Choose from: {', '.join(names)}."
        else:
            # A bare file name, or a full path, is the likeliest slip.
            near = [each for each in names if name in each or name.endswith(f"/{each}")][:3]
            near = near or get_close_matches(name, names, cutoff=0)
            advice = f"The nearest of its {len(names):,} are: {', '.join(near)}."
        return InputError(f"{self.dataset} has no {kind} {name!r}. {advice}")
