"""Eyes of flat discs, whose measures can be worked out by hand."""

import math
from dataclasses import replace

import numpy as np
import pytest

from irisassets import captures
from irisassets.captures import frame, geometry
from irisassets.segmentation import Contour, Ellipse, Lids, Segmentation
from irisassets.segmentation.boundaries import ANGLES

SHAPE = (301, 401)
RING = math.pi * (100**2 - 40**2)


def eye(x=200, y=150, offset=(0, 0), pupil=20, iris=100, sclera=180):
    """An iris of radius 100 around a pupil of radius 40, and its true boundaries."""
    inner, outer = Ellipse.circle(x + offset[0], y + offset[1], 40), Ellipse.circle(x, y, 100)
    rows, columns = np.indices(SHAPE)
    image = np.full(SHAPE, sclera, np.uint8)
    for disc, grey in ((outer, iris), (inner, pupil)):
        image[np.hypot(columns - disc.x, rows - disc.y) <= disc.radius] = grey
    return image, Segmentation(inner, outer, SHAPE)


def cap(distance):
    """The area of the iris beyond a line at this distance from its centre."""
    return 100**2 * math.acos(distance / 100) - distance * math.sqrt(100**2 - distance**2)


def test_a_clean_eye_has_the_values_of_the_formulas():
    values = captures.measure(*eye(offset=(3, 4)))
    shares = np.array([math.pi * 40**2, RING, 301 * 401 - math.pi * 100**2]) / (301 * 401)
    assert list(values) == list(captures.MEASURES)
    del values["sharpness"]
    assert values == pytest.approx(
        {
            "usable_area": 100,
            "sclera_contrast": 100 * 80 / (180 + 100 - 2 * 20),
            "pupil_contrast": 100 * 2 / 2.75,
            "pupil_circularity": 100,
            "grey_utilisation": -shares @ np.log2(shares),
            "iris_radius": 100,
            "dilation": 40,
            "concentricity": 95,
            "margin": 100,
        },
        rel=0.01,
    )


@pytest.mark.parametrize("offset", [(0, 0), (0, 15), (10, -8)])
def test_a_lid_takes_its_share_of_the_rings_pixels(offset):
    image, found = eye(offset=offset)
    lidded = replace(found, lids=Lids((100, 0, 0), (300, 0, 0)))
    assert captures.measure(image, lidded)["usable_area"] == pytest.approx(100 - 100 * cap(50) / RING, abs=1)


def test_a_mask_of_pixels_counts_like_the_lid_that_it_shows():
    image, found = eye()
    masked = replace(found, visible=found.ring & (np.indices(SHAPE)[0] > 100))
    assert captures.measure(image, masked)["usable_area"] == pytest.approx(100 - 100 * cap(50) / RING, abs=1)


def test_what_the_frame_cuts_off_is_not_usable():
    assert captures.measure(*eye(x=60))["usable_area"] == pytest.approx(100 - 100 * cap(60) / RING, abs=1)


@pytest.mark.parametrize(("grey", "top"), [(255, 200), (10, 52)], ids=["glint", "lashes"])
def test_glints_and_lashes_are_not_usable(grey, top):
    image, found = eye()
    image[top : top + 40, 180:220] = grey
    # The patch is widened by about two pixels on each side.
    assert 40**2 < RING * (1 - captures.measure(image, found)["usable_area"] / 100) < 45**2


def test_the_skin_of_the_lids_is_not_taken_for_sclera():
    image, found = eye()
    image[:116] = image[185:] = 250
    values = captures.measure(image, replace(found, lids=Lids((115, 0, 0), (185, 0, 0))))
    assert values["sclera_contrast"] == pytest.approx(100 * 80 / 240)


def test_a_pupil_as_bright_as_the_iris_leaves_no_contrast():
    values = captures.measure(*eye(pupil=100))
    assert values["sclera_contrast"] == values["pupil_contrast"] == 0


def test_a_hidden_pupil_has_no_contrast_to_measure():
    image, found = eye()
    values = captures.measure(image, replace(found, lids=Lids((200, 0, 0), (300, 0, 0))))
    assert values["pupil_contrast"] is None and values["sclera_contrast"] is None


@pytest.mark.parametrize(
    ("x", "y", "margin"), [(130, 150, 50), (255, 150, 75), (200, 105, 25), (200, 230, 0)]
)
def test_the_tightest_margin_counts(x, y, margin):
    assert geometry.margin(Ellipse.circle(x, y, 100), SHAPE) == pytest.approx(margin)


def test_a_wave_of_one_pixel_in_the_radius_scores_84():
    radii = 40 + np.cos(2 * ANGLES)
    wavy = Contour(ANGLES, 100 + radii[:, None] * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]))
    assert geometry.circularity(wavy) == pytest.approx(84, abs=0.01)


def test_one_point_of_30_has_a_sharpness_of_39():
    image = np.zeros((9, 9), np.uint8)
    image[4, 4] = 30
    assert frame.sharpness(image) == pytest.approx(39.02, abs=0.005)
    assert (frame.FOCUS_KERNEL.sum(), np.square(frame.FOCUS_KERNEL).sum()) == (0, 5160)


def test_sharpness_samples_every_fourth_place_where_the_kernel_fits():
    image = np.zeros((12, 16), np.uint8)
    image[4, 4] = 30
    power = ((40 * 30) ** 2 + (2 * 30) ** 2) / 2
    assert frame.sharpness(image) == pytest.approx(100 * power**2 / (power**2 + 1_800_000**2))
    assert frame.sharpness(image[:8]) is None


def test_without_an_iris_the_frame_is_still_measured():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (20, 1))
    values = captures.measure(ramp, Segmentation.failed(ramp.shape, "no iris"))
    measured = {name: value for name, value in values.items() if value is not None}
    assert measured == pytest.approx({"grey_utilisation": 8, "sharpness": 0})


@pytest.mark.parametrize(
    ("name", "passing", "failing"),
    [
        ("usable_area", 70, 69.9),
        ("sclera_contrast", 5.1, 5),
        ("pupil_contrast", 30, 29.9),
        ("grey_utilisation", 6, 5.9),
        ("iris_radius", 80, 79.9),
        ("dilation", 20, 19.9),
        ("dilation", 70, 70.1),
        ("concentricity", 90, 89.9),
        ("margin", 80.1, 80),
    ],
)
def test_the_limits_are_the_recommended_ones(name, passing, failing):
    assert [*map(captures.MEASURES[name].passes, (passing, failing, None))] == [True, False, False]


def test_both_ends_of_dilation_are_poor_and_no_value_is_poorest():
    merits = captures.MEASURES["dilation"].merit(np.array([45, 30, 75, np.nan, 10]))
    assert merits.argsort().tolist() == [3, 4, 2, 1, 0]
