import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

from irisassets.errors import Failure, InputError
from irisassets.recognition import compare, encode, unwrap
from irisassets.recognition.rubber_sheet import _equalise, _sample
from irisassets.segmentation.boundaries import Ellipse

PUPIL, LIMBUS = Ellipse.circle(160.3, 120.1, 40), Ellipse(157.2, 122.4, 140, 131, 0.3)  # cut by the border


def noise(shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def drawn_eye(seed, pupil_radius):
    pattern = gaussian_filter(np.random.default_rng(seed).normal(size=(64, 512)), 3, mode="wrap")
    y, x = np.mgrid[:240, :320] - np.array([120, 160])[:, None, None]
    polar = (np.hypot(x, y) - pupil_radius) / (110 - pupil_radius) * 64, np.arctan2(y, x) / (2 * np.pi) * 512
    image = 128 + 250 * map_coordinates(pattern, polar, order=1, mode="grid-wrap")
    return image.astype(np.uint8), Ellipse.circle(160, 120, pupil_radius), Ellipse.circle(160, 120, 110)


def test_samples_are_bilinear_with_zeros_outside_the_image():
    image, t = noise((240, 320)), np.arange(64)[:, None, None] / 64
    x, y = np.moveaxis((1 - t) * PUPIL.points + t * LIMBUS.points, 2, 0)
    expected = map_coordinates(image.astype(float), [y, x], order=1, mode="grid-constant")
    texture, _ = _sample(image, PUPIL.points, LIMBUS.points)
    assert np.abs(texture - expected).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("width", [1, 25, 40, 80, 100, 600, 2000])
def test_enhancement_blends_the_unclipped_equalisations_of_neighbouring_tiles(width):
    texture = (noise((64, 512)) // 4 + np.arange(512) // 3).astype(np.uint8)
    starts = np.arange(0, 512, width)
    anchors = np.minimum(starts + width // 2, 512)
    expected = np.zeros(texture.shape)
    for start, only in zip(starts, np.eye(len(starts)), strict=True):
        tile = np.sort(texture[:, start : start + width], axis=None)
        levels = np.floor(255 * np.searchsorted(tile, np.arange(256), side="right") / tile.size + 0.5)
        expected += levels[texture] * np.interp(np.arange(512), anchors, only)
    assert np.abs(_equalise(texture, width) - expected).max() <= 0.5 + 1e-9


def test_an_eye_keeps_its_code_when_the_pupil_widens():
    narrow, wide, other = (encode(unwrap(*drawn_eye(*eye)), "lg") for eye in [(1, 35), (1, 55), (2, 35)])
    assert compare(narrow, wide, "lg") < 0.1
    assert compare(narrow, other, "lg") > 0.4


def test_a_texture_does_not_depend_on_the_frame_around_the_eye():
    image, pupil, limbus = drawn_eye(1, 40)
    assert np.array_equal(
        unwrap(np.pad(image, ((0, 240), (0, 320))), pupil, limbus), unwrap(image, pupil, limbus)
    )


@pytest.mark.parametrize("level", [0, 1, 128, 255])
def test_the_outline_of_the_border_of_a_blank_frame_makes_no_code(level):
    with pytest.raises(Failure, match="featureless"):
        encode(unwrap(np.full((240, 320), level, np.uint8), PUPIL, LIMBUS), "lg")


@pytest.mark.parametrize("x", [-1e6, 1e30, np.nan])
def test_a_ring_that_misses_the_image_is_flat(x):
    assert not unwrap(noise((240, 320)), Ellipse.circle(x, 0, 40), Ellipse.circle(x, 0, 90)).any()


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (241, 323), (8, 5000)])
def test_an_image_of_any_size_gives_a_full_texture(shape):
    assert unwrap(noise(shape), Ellipse.circle(1, 1, 0.5), Ellipse.circle(1, 1, 30)).shape == (64, 512)


def test_a_colour_image_is_refused():
    with pytest.raises(InputError, match="8-bit grey"):
        unwrap(noise((240, 320, 3)), PUPIL, LIMBUS)
