import cv2
import numpy as np
import pytest
from scipy import ndimage

from irisassets.errors import Failure
from irisassets.segmentation import Ellipse, Segmentation, consensus, logpolar, segment, segment_all
from irisassets.segmentation.consensus import fuse
from irisassets.segmentation.errors import errors
from irisassets.segmentation.sliding import curve_sums

SHAPE = (240, 320)
FAILED = Segmentation.failed(SHAPE, "no iris")


def circles(pupil=40, limbus=100, x=160, y=120):
    return Segmentation(Ellipse.circle(x, y, pupil), Ellipse.circle(x, y, limbus), SHAPE)


def plain_eye(sclera=190, pupil_width=40):
    y, x = np.mgrid[-120:120, -160:160]
    levels = np.select([np.hypot(x / pupil_width, y / 40) < 1, np.hypot(x, y) < 100], [15, 110], sclera)
    return cv2.GaussianBlur(levels.astype(np.uint8), (0, 0), 1.5)


def fused(image, sizes, *candidates):
    return fuse(image, dict(zip("abcd", candidates, strict=False)), sizes)


def test_it_has_a_lower_error_than_each_of_its_inputs(eyes, sizes):
    names = ["consensus", "caht", "wahet", "ifpp", "osiris"]
    e1 = [
        [
            errors(found.ring, Segmentation(eye.pupil, eye.limbus, SHAPE).ring)[0]
            for found in segment_all(eye.image, names, sizes).values()
        ]
        for eye in eyes
    ]
    ours, *theirs = np.mean(e1, axis=0)
    assert ours < min(0.015, *theirs)


def test_edges_correct_an_error_that_all_candidates_share(sizes, gap):
    found = fused(plain_eye(), sizes, *[circles(37, 93, x=163)] * 4)
    assert gap(found.pupil, circles().pupil) < 1.5
    assert gap(found.limbus, circles().limbus) < 1.5


def test_circles_become_the_oval_that_the_pupil_is(sizes, gap):
    found = fused(plain_eye(pupil_width=46), sizes, circles(43), circles(42))
    assert gap(found.pupil, Ellipse(160, 120, 46, 40)) < 1.5


def test_the_majority_decides_where_the_limbus_shows_no_edge(sizes):
    found = fused(plain_eye(sclera=110), sizes, circles(40, 115), *(circles(40, r) for r in (94, 95, 96)))
    assert found.limbus.radius == pytest.approx(95, abs=1)


def test_one_true_pupil_beats_a_majority_on_a_spot_that_is_not_dark(sizes, gap):
    found = fused(plain_eye(), sizes, *[circles(15, 40, x=30, y=30)] * 3, circles())
    assert gap(found.limbus, circles().limbus) < 1.5


def test_the_order_of_the_candidates_does_not_matter(sizes):
    candidates = {"a": circles(39, 90), "b": circles(41, 104, x=158), "c": FAILED}
    forwards, backwards = (
        fuse(plain_eye(), dict(order(candidates.items())), sizes) for order in (list, reversed)
    )
    assert (forwards.pupil, forwards.limbus) == (backwards.pupil, backwards.limbus)


@pytest.mark.parametrize(
    ("image", "candidate", "reason"),
    [(plain_eye(), FAILED, "no segmenter found"), (np.zeros(SHAPE, np.uint8), circles(), "darker")],
)
def test_nothing_usable_is_a_failure(image, candidate, reason, sizes):
    with pytest.raises(Failure, match=reason):
        fused(image, sizes, candidate, candidate)


def test_confidence_falls_with_each_candidate_that_fails_or_strays(sizes):
    for bad in (FAILED, circles(40, 70)):
        sure = [fused(plain_eye(), sizes, *[circles()] * (4 - n), *[bad] * n).confidence for n in range(4)]
        assert 1 >= sure[0] > 0.7
        assert max(np.diff(sure)) < -0.05


def test_confidence_is_low_if_one_side_of_the_limbus_cannot_be_seen(sizes):
    image = np.hstack([plain_eye()[:, :160], plain_eye(sclera=110)[:, 160:]])
    assert fused(image, sizes, *[circles()] * 4).confidence < 0.1


@pytest.mark.parametrize("grain", [0.1, 3, 10, 25])
def test_confidence_is_low_in_a_picture_without_an_eye(grain, sizes):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SHAPE), grain)
    found = segment((255 * (noise - noise.min()) / np.ptp(noise)).astype(np.uint8), "consensus", sizes)
    assert found.failure or found.confidence < 0.1


@pytest.mark.parametrize("x", [160.3, 10.3, 340.3])
def test_darkness_is_the_contrast_across_an_outline(x):
    image = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)
    outline = Ellipse(x, 20.2, 30, 40).points[::8].copy()
    columns, rows = np.multiply.outer(consensus.BANDS, outline - (x, 20.2)).T
    levels = ndimage.map_coordinates(image, [rows + 20.2, columns + x], order=0, mode="nearest")
    inside, outside = levels.mean(axis=2).T
    contrast = (outside - inside) / (outside + inside + consensus.DARK)
    assert consensus._darkness(image, outline) == pytest.approx(contrast.mean())


def test_rays_weigh_their_evidence_under_a_bell():
    evidence = np.random.default_rng(0).random((5, 60), np.float32)
    centres, weights, moments = np.array([-400, -3.3, 30.5, 58, 900]), np.empty(5), np.empty(5)
    logpolar._weigh(evidence, centres, 4.0, weights, moments)
    misses = np.arange(60) - centres[:, None]
    weighted = evidence * np.exp(-0.5 * (misses / 4) ** 2) * ((misses > -17) & (misses <= 15))
    np.testing.assert_allclose(weights, weighted.sum(axis=1) + 1e-6)
    np.testing.assert_allclose(moments, weighted @ np.arange(60) + 1e-6 * centres)


@pytest.mark.parametrize("rows", [1, 4, 11])
def test_each_curve_is_summed_at_each_shift(rows):
    random = np.random.default_rng(0)
    evidence, curves = random.random((rows, 50)), random.integers(0, 10, (6, rows))
    expected = [[evidence[range(rows), curve + shift].sum() for shift in range(41)] for curve in curves]
    np.testing.assert_allclose(curve_sums(evidence, curves, 41), expected, rtol=1e-6)


def test_circle_sums_add_the_evidence_along_each_shifted_circle():
    evidence = np.random.default_rng(0).random((logpolar.RAYS, 30))
    sums = logpolar.circle_sums(evidence)
    for centre, size in ((0, 0), (100, 12), (288, 29)):
        x, y = logpolar.OFFSETS[centre]
        path = size + np.rint(x * np.cos(logpolar.ANGLES) + y * np.sin(logpolar.ANGLES)).astype(int)
        expected = sum(evidence[ray, at] for ray, at in enumerate(path) if 0 <= at < 30)
        assert sums[centre, size] == pytest.approx(expected, rel=1e-5)


def test_a_curve_climbs_onto_a_ridge_and_stays_put_without_one():
    wanted, start = np.array([30, 2, -1, 1.5, 0.5]), np.array([28.0, 0, 0, 0, 0])
    ridge = np.exp(-0.5 * (np.arange(60) - (logpolar.BASIS @ wanted)[:, None]) ** 2)
    assert logpolar.climb(ridge, start, 4.0, (0,) * 5) == pytest.approx(wanted, abs=0.01)
    assert logpolar.climb(0 * ridge, start, 4.0, (0,) * 5) == pytest.approx(start)
