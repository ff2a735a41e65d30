"""Eyelids reach the stored masks, and from there the codes."""

import cv2
import numpy as np
import polars as pl
import pytest

from irisassets import recognition, segmentation
from irisassets.tables import outlines
from tests.support import NAME, SIZES, capture, contents, edit, edit_grid, update


@pytest.fixture
def masked(store):
    edit_grid(store, codecs=[], metrics=[], segmenters=["consensus"], extractors=["daugman"])
    return store


def test_the_catalog_keeps_the_lids_and_codes_with_them(masked):
    update(masked)
    tables, image = contents(masked), capture(1, "L", 1).image
    found = segmentation.segment(image, "consensus", segmentation.Sizes(*map(tuple, SIZES.values())))
    assert found.mask.sum() < found.ring.sum()
    assert np.array_equal(outlines.from_row(tables["masks"].row(0, named=True), image.shape).mask, found.mask)
    assert tables["codes"]["code"][0] == recognition.Iris(image, found).code("daugman")


def test_supplied_masks_that_share_no_iris_give_a_failed_comparison(masked, source, monkeypatch):
    """One mask shows only the left of the iris, and the other only the right."""
    (folder := source / "theirs/001/L").mkdir(parents=True)
    eyes = {}
    for sample, side in ((1, np.s_[:, :140]), (2, np.s_[:, 180:])):
        eye, mask = capture(1, "L", sample), np.zeros((240, 320), bool)
        mask[side] = eye.visible[side]
        cv2.imwrite(str(folder / f"{sample:02}.png"), mask * np.uint8(255))
        eyes[mask.tobytes()] = eye.pupil, eye.limbus
    monkeypatch.setattr("irisassets.datasets.rings.estimate", lambda mask: eyes[mask.tobytes()])
    edit(masked, "datasets", NAME, mask_folders={"theirs": str(source / "theirs")}, ground_truth=None)
    edit(masked, "datasets", NAME, mask_values={"theirs": 255})
    update(masked)

    tables = contents(masked)
    assert tables["codes"].filter(segmenter="theirs")["code"].count() == 2
    pair = tables["scores"].filter(enrolled="001/L/01.png", probe="001/L/02.png")
    pair = pair.filter(pl.col("segmenter").is_in(["consensus", "theirs"]))
    assert pair.select("segmenter", "failed").rows() == [("consensus", False), ("theirs", True)]
    assert pair["score"][1] == 1
