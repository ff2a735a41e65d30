import numpy as np
import pytest
from scipy import ndimage

from irisassets.datasets import read_image, read_mask, read_points, survey
from irisassets.datasets.synthetic import WHOLE_FRAME, draw, write
from irisassets.errors import InputError
from irisassets.segmentation.boundaries import Ellipse


def inside(ellipse, shape):
    y, x = np.indices(shape)
    turned = (x - ellipse.x + 1j * (y - ellipse.y)) * np.exp(-1j * ellipse.tilt)
    return np.hypot(turned.real / ellipse.a, turned.imag / ellipse.b) <= 1


def lower_texture(capture):
    """The fine detail of the lower half of the iris, near the pupil, where no lid reaches."""
    depth = np.linspace(0.15, 0.55, 16)[:, None, None]
    points = (1 - depth) * capture.pupil.points[:256] + depth * capture.limbus.points[:256]
    sheet = ndimage.map_coordinates(capture.image.astype(float), points.T[::-1], order=1)
    return sheet - ndimage.uniform_filter1d(sheet, 21, axis=0)


def likeness(first, second):
    first, second = lower_texture(first), lower_texture(second)
    return max(np.corrcoef(np.roll(first, roll, 0).ravel(), second.ravel())[0, 1] for roll in range(-12, 13))


def test_a_capture_depends_on_its_arguments_alone():
    first = draw(1, "L", 1).image
    for other in (draw(2, "L", 1), draw(1, "R", 1), draw(1, "L", 2), draw(1, "L", 1, seed=1)):
        assert not np.array_equal(other.image, first)
    np.testing.assert_array_equal(draw(1, "L", 1).image, first)


def test_a_clean_eye_is_open_centred_and_drawn_where_its_truth_says():
    capture = draw(3, "R", 1, shape=(481, 641), iris_radius=90, difficulty=0)
    assert capture.limbus.parameters[:4] == [320, 240, 90, 90]
    pupil, limbus = inside(capture.pupil, (481, 641)), inside(capture.limbus, (481, 641))
    assert np.count_nonzero(capture.visible != (limbus & ~pupil)) <= 12  # pixels exactly on a boundary
    edge = (np.median(capture.image[pupil]) + np.median(capture.image[capture.visible])) / 2
    assert np.count_nonzero((limbus & (capture.image < edge)) != pupil) < 0.03 * pupil.sum()


def test_lids_hide_a_part_of_the_ring_and_add_nothing_to_it():
    shown = []
    for subject in range(12):
        capture = draw(subject, "L", 1)
        ring = inside(capture.limbus, (240, 320)) & ~inside(capture.pupil, (240, 320))
        assert np.count_nonzero(capture.visible & ~ring) <= 2
        shown.append(capture.visible.sum() / ring.sum())
    assert 0.7 < np.mean(shown) < 0.95


@pytest.mark.parametrize("whole", [False, True])
def test_the_true_lids_cut_the_visible_iris_from_the_ring(whole):
    for subject in range(4):
        capture = draw(subject, "R", 1, WHOLE_FRAME, whole=whole)
        ring = inside(capture.limbus, WHOLE_FRAME) & ~inside(capture.pupil, WHOLE_FRAME)
        assert np.count_nonzero(ring != capture.visible) > 200
        assert np.count_nonzero((ring & capture.lids.opening(WHOLE_FRAME)) != capture.visible) <= 4


def test_a_whole_frame_holds_the_same_iris_somewhere_off_centre():
    captures = [draw(2, "L", sample, WHOLE_FRAME, whole=True) for sample in range(6)]
    assert all(90 < capture.limbus.radius < 120 for capture in captures)
    assert np.ptp([capture.limbus.x for capture in captures]) > 60
    assert np.median([likeness(capture, draw(2, "L", 9)) for capture in captures]) > 0.6


def test_captures_of_one_eye_share_a_texture_and_a_persons_two_eyes_do_not():
    same = [likeness(draw(subject, "L", 1), draw(subject, "L", 2)) for subject in range(5)]
    other = [likeness(draw(subject, "L", 1), draw(subject, "R", 1)) for subject in range(5)]
    assert np.median(same) > 0.6 > 0.3 > max(other)


def test_a_written_set_is_surveyed_with_all_its_truth(tmp_path):
    write(tmp_path, subjects=2, samples=2, shape=(61, 83), seed=4)
    found = survey(tmp_path / "images", tmp_path / "truth")
    assert (len(found.images), found.skipped) == (8, [])
    assert found.images[0].image_id == "001/L/01.png"
    for image in found.images:
        capture = draw(int(image.subject), image.eye, image.sample, (61, 83), seed=4)
        np.testing.assert_array_equal(read_image(image.path.read_bytes()), capture.image)
        np.testing.assert_array_equal(read_mask(image.mask.read_bytes()), capture.visible)
        for path, boundary in zip(image.points, (capture.pupil, capture.limbus), strict=True):
            fitted = Ellipse.fit(read_points(path.read_bytes()))
            np.testing.assert_allclose(fitted.points, boundary.points, atol=0.02)


def test_an_unknown_side_is_an_error():
    with pytest.raises(InputError, match="'L' or 'R'"):
        draw(1, "left", 1)
