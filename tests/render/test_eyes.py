import cv2
import numpy as np
import pytest

from irisassets import Catalog
from irisassets.render import eyes
from irisassets.render.topics import failures
from irisassets.results import results
from tests.support import NAME


def decoded(webp):
    return cv2.imdecode(np.frombuffer(webp, np.uint8), cv2.IMREAD_COLOR)


def shown(found):
    """The images in each segmenter's gallery."""
    return {
        gallery.title.split()[-1]: [label.split(":")[0] for label, _ in gallery.pictures]
        for gallery in eyes.galleries(found, with_images=False)
        if "worst" in gallery.title
    }


@pytest.mark.parametrize("truth", ["visible", "ring"])
def test_each_segmenter_has_its_own_worst_images_by_the_visible_masks_or_else_the_ring(
    found, plant, finished, truth
):
    if truth == "ring":
        plant("segmentation_errors", "FROM before WHERE truth <> 'visible'")
    errors = (
        Catalog(finished.root).scan("segmentation_errors").filter(condition="none", truth=truth).collect()
    )
    assert shown(found) == {
        name: errors.filter(segmenter=name).sort("e1", descending=True)["image_id"].head(4).to_list()
        for name in ("caht", "consensus", "ifpp", "learned", "osiris", "wahet")
    }


def test_without_ground_truth_the_least_certain_images_are_shown(found, plant, finished):
    plant("segmentation_errors", "FROM before WHERE truth = 'relative'")
    masks = Catalog(finished.root).scan("masks").filter(condition="none", segmenter="consensus").collect()
    assert shown(found)["consensus"] == masks.sort("confidence", "image_id")["image_id"].head(4).to_list()


def test_a_supplied_mask_comes_first_and_a_strip_has_one_kind(with_kinds):
    with results.read(with_kinds, NAME) as found:
        mine, *_, whole, cropped, masked = eyes.galleries(found, with_images=False)
    picture = decoded(mine.pictures[0][1]).astype(int)
    orange = picture[..., 2] - picture[..., 0] > 25
    assert "mine" in mine.title and not orange[:64].any() and orange[70:].sum() > 10_000

    for strip, kind in ((whole, "JPEG"), (cropped, "cropped"), (masked, "masked")):
        sizes = [int(label.split()[0].replace(",", "")) for label, _ in strip.pictures[1:]]
        assert strip.title.endswith(kind) and sizes == pytest.approx([4000, 2000], rel=0.1)
        pictures = [decoded(webp) for _, webp in strip.pictures]
        assert {picture.shape == (240, 320, 3) for picture in pictures} == {strip is whole}
        # The standard paints the eyelids in this grey.
        assert {np.abs(picture[:8, :8] - 128.0).max() < 8 for picture in pictures} == {strip is masked}


def test_a_cut_list_says_so_keeps_the_worst_and_shows_each_image_under_its_condition(found, plant):
    plant(
        "bad_masks",
        """SELECT dataset, image_id, condition, 'caht' AS segmenter, 'ring' AS truth, hash(image_id) % 600 / 1000 AS iou
        FROM variants WHERE condition = (SELECT max(condition) FROM variants WHERE codec = 'jpg')""",
    )
    (table,) = (each.cut() for each in failures.exhibits(found) if "iou" in each.rows)
    assert table.rows["iou"].to_list() == sorted(found["bad_masks"]["iou"])[: failures.MOST_LISTED]
    assert f"{failures.MOST_LISTED} of {len(found['images'])} rows" in table.caption

    gallery = eyes.of_table(found, table, with_images=False)
    assert gallery.cells == [("image_id", row) for row in range(len(table.rows))]
    eye = Catalog(found.store.root).eye(NAME, *table.rows["image_id", "condition", "segmenter"].row(0))
    corner = decoded(gallery.pictures[0][1])[:40, :40, 0].astype(int)
    assert np.abs(corner - eye.image[:40, :40]).mean() < np.abs(corner - eye.original[:40, :40]).mean()
