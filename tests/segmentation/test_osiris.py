from itertools import product

import numpy as np
import pytest
from skimage.morphology import diamond, reconstruction

from irisassets.errors import Failure
from irisassets.segmentation import Sizes, osiris, segment
from irisassets.segmentation.holes import reconstruct

Y, X = np.mgrid[:240, :320]
RADII = np.hypot(X - 160, Y - 120)


def plain_eye():
    levels = np.select([RADII < 40, RADII < 100], [15, 110], 200)
    return (levels + np.random.default_rng(0).normal(0, 3, levels.shape)).astype(np.uint8)


def test_the_drawn_boundaries_of_a_clean_eye_are_found(clean_eye, sizes):
    found = osiris.find(clean_eye.image, sizes)
    for ours, drawn in ((found.pupil, clean_eye.pupil), (found.limbus, clean_eye.limbus)):
        assert (ours.x, ours.y, ours.radius) == pytest.approx((drawn.x, drawn.y, drawn.radius), abs=3)


def test_contours_start_at_three_o_clock_and_run_clockwise(sizes):
    points = osiris.find(plain_eye(), sizes).limbus.points
    np.testing.assert_allclose(points[::128], [(260, 120), (160, 220), (60, 120), (160, 20)], atol=3)


def test_most_ordinary_eyes_are_found(eyes, sizes):
    assert (
        np.median([abs(osiris.find(eye.image, sizes).limbus.radius - eye.limbus.radius) for eye in eyes]) < 4
    )


def test_the_mask_leaves_out_a_lid_and_a_lash_but_not_an_isolated_glint(sizes):
    image = plain_eye()
    image[:40] = 200
    image[40:70, 130:133] = 10
    image[185:190, 158:163] = 255
    mask = osiris.find(image, sizes).mask
    assert not mask[:36].any()
    assert not mask[45:70, 130:133].any()
    assert mask[185:190, 158:163].all()


def test_a_stronger_edge_beyond_the_largest_iris_is_ignored():
    image = np.select([RADII < 30, RADII < 80, RADII < 112], [15, 100, 125], 230).astype(np.uint8)
    assert osiris.find(image, Sizes((40, 100), (130, 200))).limbus.radius == pytest.approx(80, abs=2)


def test_a_black_frame_is_a_failure(sizes):
    with pytest.raises(Failure, match="no pupil"):
        osiris.find(np.zeros((240, 320), np.uint8), sizes)


def test_sizes_that_the_image_cannot_hold_are_a_failure():
    with pytest.raises(Failure, match="too small"):
        osiris.find(plain_eye(), Sizes((200, 300), (500, 700)))


def test_the_pupil_of_an_iris_cut_by_the_border_is_found(sizes):
    pupil = segment(np.pad(plain_eye()[:, 110:], ((0, 0), (0, 110)), "edge"), "osiris", sizes).pupil
    assert (pupil.x, pupil.y, pupil.radius) == pytest.approx((50, 120, 40), abs=2)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2), (45, 70)])
def test_reconstruction_is_scikit_image_s(shape):
    random = np.random.default_rng(0)
    ceiling = random.integers(0, 256, shape, np.uint8)
    marker = ceiling * (random.random(shape) < 0.05)
    assert np.array_equal(reconstruct(marker, ceiling), reconstruction(marker, ceiling, footprint=diamond(1)))


def test_unwrapping_reads_black_beyond_the_image():
    image = np.arange(1, 13, dtype=np.uint8).reshape(3, 4)
    strip = osiris._unwrap(image, 1, 1, np.array([[1.0, 0], [0, -1], [-1, 0]]), 1, 3)
    assert strip.tolist() == [[7, 8, 0], [2, 0, 0], [5, 0, 0]]


@pytest.mark.parametrize("shape", [(9, 12), (10, 11), (8, 8), (7, 7)])
def test_smoothing_follows_its_formula(shape):
    strip = np.random.default_rng(0).integers(60, 100, shape, np.uint8)
    strip[:, 4:] += 120
    levels = np.pad(strip[1:-1, 1:-1] / 1, 1)
    colours = np.indices(shape).sum(axis=0) % 2
    for turn in range(2 * osiris.ROUNDS):
        others = np.array([np.roll(levels, step, axis) for step in (-1, 1) for axis in (0, 1)])
        weights = np.minimum(levels, others) / np.maximum(abs(levels - others), 1)
        moved = (levels + (weights * others).sum(axis=0)) / (1 + weights.sum(axis=0))
        levels = np.where(colours == turn % 2, moved, levels)
    np.testing.assert_allclose(osiris._smooth(strip), np.pad(levels[1:-1, 1:-1], 1, "edge"), atol=1)


def test_the_path_is_the_best_of_all_that_move_one_step_at_a_time():
    gains = np.random.default_rng(0).integers(0, 100, (7, 4), np.uint8)
    gains[[0, -1], 2] = 255  # so that the best path is closed already
    paths = [path for path in product(range(4), repeat=7) if abs(np.diff(path)).max() <= 1]
    assert tuple(osiris._best_path(gains)) == max(paths, key=lambda path: gains[range(7), path].sum())


def test_a_spiral_is_bent_until_its_ends_meet():
    path = osiris._best_path(255 * np.eye(10, dtype=np.uint8).repeat(3, axis=0))
    assert abs(path - np.roll(path, 1)).max() <= 1
    assert path[15:].tolist() == np.repeat(range(5, 10), 3).tolist()
