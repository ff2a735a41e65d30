import numpy as np
import pytest

from irisassets import fusion
from irisassets.segmentation.boundaries import Ellipse
from irisassets.segmentation.segmenter import Segmentation


@pytest.fixture
def image(drawn):
    """A pupil of 20, an iris striped in 90 and 110, and a sclera of 220."""
    stripes = np.resize([90, 110], 320)
    return np.select([drawn(-1, 40), drawn(40, 100)], [20, stripes], 220).astype(np.uint8)


def measure(image, pupil, limbus):
    found = Segmentation(Ellipse.circle(*pupil), Ellipse.circle(*limbus), image.shape)
    return dict(zip(fusion.FEATURES, fusion.features(image, found), strict=True))


def test_features_describe_the_drawn_eye(image):
    values = measure(image, (160, 120, 40), (160, 120, 100))
    assert values.pop("iris_deviation") == pytest.approx(10, abs=6)  # the ring's rim touches the sclera
    expected = [160, 120, 40, 160, 120, 100, np.pi * (100**2 - 40**2), 80, 120, 100]
    assert list(values.values()) == pytest.approx(expected, rel=0.05)


def test_boundaries_within_the_iris_have_no_contrast(image):
    values = measure(image, (158, 121, 55), (161, 119, 85))
    assert list(values.values())[:6] == [158, 121, 55, 161, 119, 85]
    assert list(values.values())[7:] == pytest.approx([0, 0, 100, 10], abs=3)


def test_a_ring_outside_the_image_has_no_area_and_no_grey_levels(image):
    assert list(measure(image, (900, 900, 40), (900, 900, 100)).values())[6:] == [0] * 5


def test_a_failed_segmentation_has_no_features(image):
    assert fusion.features(image, Segmentation.failed(image.shape, "no iris")) is None
