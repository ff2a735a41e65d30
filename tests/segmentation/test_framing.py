import cv2
import numpy as np
import pytest

from irisassets.datasets import synthetic
from irisassets.errors import Failure
from irisassets.segmentation import (
    SEGMENTERS,
    Contour,
    Ellipse,
    Segmentation,
    Sizes,
    estimate_sizes,
    retouched,
    segment,
    segment_all,
)
from irisassets.segmentation.discs import locate_pupil
from irisassets.segmentation.framing import View

SENSORS = [((240, 320), 50), ((480, 640), 70), ((480, 640), 105), ((480, 640), 200), ((720, 960), 280)]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize(("shape", "radius"), SENSORS)
def test_every_segmenter_works_on_other_sensors_without_settings(shape, radius):
    eyes = [synthetic.draw(n, "L", 1, shape, iris_radius=radius, difficulty=0.5) for n in range(3)]
    sizes = estimate_sizes(eye.image for eye in eyes)
    assert np.sqrt(np.prod(sizes.iris)) == pytest.approx(2 * radius, rel=0.1)
    for eye in eyes:
        assert sizes.pupil[0] < 2 * eye.pupil.radius < sizes.pupil[1]
        truth = Segmentation(eye.pupil, eye.limbus, shape).ring
        for name, found in segment_all(eye.image, SEGMENTERS.built_in, sizes).items():
            assert overlap(found.ring, truth) > 0.8, name
            assert overlap(found.mask, eye.visible) > 0.7, name


def test_an_eye_in_the_corner_of_a_large_frame_is_found(clean_eye, gap):
    image = np.pad(clean_eye.image, ((230, 10), (5, 315)), mode="edge")
    found, truth = segment(image, "wahet"), clean_eye.limbus
    assert gap(found.limbus, Ellipse(truth.x + 5, truth.y + 230, truth.a, truth.b, truth.tilt)) < 3


@pytest.mark.parametrize("shape", [(240, 320), (280, 320)])
def test_the_papers_frames_are_not_touched(shape, sizes):
    image = np.zeros(shape, np.uint8)
    assert View.of(image, sizes).image is image


@pytest.mark.parametrize("scale", [0.4, 1, 2.7])
def test_what_is_found_in_the_view_maps_back_to_the_same_place(scale, sizes):
    image = np.full((round(500 * scale), round(700 * scale)), 200, np.uint8)
    x, y, radius = round(450 * scale), round(190 * scale), round(40 * scale)
    cv2.circle(image, (x, y), radius, 0, cv2.FILLED)
    view = View.of(image, sizes.scaled(scale))
    dark = view.image < 100
    v, u = np.argwhere(dark).mean(axis=0)
    seen = Ellipse.circle(u, v, np.sqrt(dark.sum() / np.pi))
    contour = Contour(np.linspace(0, 2 * np.pi, 512, endpoint=False), seen.points)

    found = view.back(Segmentation(seen, contour, dark.shape, visible=dark))
    for boundary in (found.pupil, found.limbus):
        assert (boundary.x, boundary.y) == pytest.approx((x, y), abs=0.2)
        assert boundary.radius == pytest.approx(radius, abs=0.5)
    assert overlap(found.mask, image < 100) > 0.97


def test_an_iris_in_the_padding_is_a_failure(sizes):
    view = View.of(np.zeros((240, 120), np.uint8), sizes)
    with pytest.raises(Failure, match="outside the image"):
        view.back(Segmentation(Ellipse.circle(240, 120, 20), Ellipse.circle(240, 120, 60), (240, 320)))


@pytest.mark.parametrize("scale", [1, 2])
def test_retouching_removes_a_glint_and_leaves_the_rest(scale, sizes):
    image = np.random.default_rng(0).integers(95, 105, (240 * scale, 320 * scale), np.uint8)
    cv2.circle(image, (200 * scale, 100 * scale), 4 * scale, 255, cv2.FILLED)
    clean = retouched(image, "wahet", sizes.scaled(scale))
    assert clean.max() < 110
    assert np.hypot(*(np.argwhere(clean != image) / scale - (100, 200)).T).max() < 12
    assert retouched(image, "caht", sizes.scaled(scale)) is image


def test_images_without_an_eye_do_not_move_the_sizes(eyes):
    images = [eye.image for eye in eyes[:4]]
    assert estimate_sizes(images + [np.zeros((240, 320), np.uint8)] * 6) == estimate_sizes(images)


def test_without_any_eye_a_close_up_is_assumed():
    least, most = estimate_sizes([np.zeros((480, 640), np.uint8)]).iris
    assert least < 420 < most
    assert isinstance(estimate_sizes([]), Sizes)


def test_a_ring_of_lamps_is_not_taken_for_the_pupil():
    image = np.full((280, 320), 110, np.uint8)
    cv2.circle(image, (150, 140), 32, 25, cv2.FILLED)
    for angle in np.arange(8) * np.pi / 4:
        cv2.circle(image, (round(150 + 19 * np.cos(angle)), round(140 + 19 * np.sin(angle))), 5, 255, -1)
    pupil = locate_pupil(cv2.GaussianBlur(image, (0, 0), 1.5), 6, 90)
    assert pupil[1:] == pytest.approx((150, 140, 32), abs=5)
