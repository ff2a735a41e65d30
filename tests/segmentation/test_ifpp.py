from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from irisassets.errors import Failure
from irisassets.segmentation import ifpp, polar, segment


def test_the_drawn_boundaries_of_a_clean_eye_are_found(clean_eye, sizes, gap):
    found = ifpp.find(clean_eye.image, sizes)
    assert gap(found.pupil, clean_eye.pupil) < 3
    assert gap(found.limbus, clean_eye.limbus) < 6


def test_most_ordinary_eyes_are_found(eyes, sizes, gap):
    assert np.median([gap(ifpp.find(eye.image, sizes).limbus, eye.limbus) for eye in eyes]) < 8


def test_the_boundaries_are_parallel_even_where_the_pupil_is_off_centre(sizes):
    y, x = np.mgrid[:240, :320]
    image = 200 - 80 * (np.hypot(x - 160, y - 120) < 100) - 100 * (np.hypot(x - 166, y - 120) < 40)
    found = ifpp.find(image.astype(np.uint8), sizes)
    widths = np.linalg.norm(found.limbus.vertices - found.pupil.vertices, axis=1)
    assert np.ptp(widths) < 1e-6
    assert widths[0] == pytest.approx(60, abs=7)


def test_a_black_frame_is_a_failure(sizes):
    with pytest.raises(Failure, match="no edges"):
        ifpp.find(np.zeros((240, 320), np.uint8), sizes)


def test_the_pupil_of_an_iris_cut_by_the_border_is_found(clean_eye, sizes):
    found = segment(np.pad(clean_eye.image[:, 90:], ((0, 0), (0, 90)), "edge"), "ifpp", sizes)
    assert (found.pupil.x + 90, found.pupil.y) == pytest.approx((clean_eye.pupil.x, clean_eye.pupil.y), abs=3)


def test_retouching_paints_out_a_glint_and_keeps_a_large_bright_area():
    image = np.full((240, 320), 60, np.uint8)
    image[:, 240:] = 200
    glinting = image.copy()
    glinting[100:106, 100:106] = 255
    assert np.array_equal(ifpp.retouch(glinting), image)


def test_springs_balance_at_the_centre_of_an_unevenly_sampled_circle():
    angles = polar.angles(80) + 0.8 * np.sin(polar.angles(80))
    points = 60 * np.column_stack([np.cos(angles), np.sin(angles)]) + (150, 110)
    assert abs(points[:, 0].mean() - 150) > 15
    assert ifpp._pull_and_push(points) == (150, 110)


def test_each_pull_is_the_mean_of_the_interpolated_rays():
    angles = polar.angles(80) - np.pi
    rays = np.exp(1j * angles)
    curve = np.random.default_rng(0).uniform(40, 80, 80) * np.exp(1j * (angles + 0.8 * np.sin(angles)))
    middle, step = curve.mean(), 1 + 1j
    while max(abs(step.real), abs(step.imag)) > ifpp.SETTLED:
        spokes = curve - middle
        step = np.mean(np.interp(angles, np.angle(spokes), abs(spokes), period=2 * np.pi) * rays)
        middle += step
    points = np.column_stack([curve.real, curve.imag])
    assert complex(*ifpp._balance(points, angles, np.empty(82), np.empty(82))) == pytest.approx(middle)


def test_a_ray_offers_its_highest_peak_and_the_highest_positive_one_on_either_side():
    response = np.array([[1, 3, 0, 8, 9, 7, 2, 4, 1, 5], [-2, -1, -3, 6, 5, 4, 3, 2, 1, 0]], np.float32)
    assert ifpp._peaks(response).tolist() == [[4, 1, 9], [3, 3, 3]]


def test_clusters_are_those_with_the_least_spread():
    positions = np.random.default_rng(0).integers(0, 30, (20, 3))

    def spread(cuts):
        clusters = np.digitize(positions, cuts)
        return sum(positions[clusters == k].var() * (clusters == k).sum() for k in range(3))

    assert tuple(ifpp._three_means(positions)) == min(combinations(np.unique(positions)[1:], 2), key=spread)


def test_a_cluster_offers_its_highest_and_most_central_peak_on_each_ray():
    random = np.random.default_rng(0)
    peaks, heights = random.integers(0, 60, (40, 3)), random.normal(5, 4, (40, 3)).astype(np.float32)
    members, curve = (peaks >= 20) & (peaks < 45), np.empty(40)
    distances = abs(peaks - peaks[members].mean())
    merit = heights / abs(heights[members]).max() - distances / distances[members].max()
    best = peaks[range(40), np.where(members, merit, -np.inf).argmax(axis=1)]
    ifpp._choose_peaks(peaks, heights, members, curve)
    assert curve.tolist() == np.where(members.any(axis=1), best, -1).tolist()


@pytest.mark.parametrize("known", [[4], [0, 9], [2, 3, 7], range(10)])
def test_gaps_in_a_curve_are_bridged_all_the_way_around(known):
    positions, curve = np.arange(len(known)) ** 2, np.full(10, -1.0)
    curve[known] = positions
    ifpp._bridge_gaps(curve)
    np.testing.assert_allclose(curve, np.interp(range(10), known, positions, period=10))


def test_a_curve_sums_the_response_where_it_lies_within_the_rays():
    response = np.arange(12, dtype=np.float32).reshape(3, 4)
    assert ifpp._strengths(response, np.array([[0.2, 1.8, 3], [-1, 1, 4]])).tolist() == [0 + 6 + 11, 5]


def test_the_long_response_is_the_best_of_three_correlations():
    unwrapped = np.random.default_rng(0).integers(0, 256, (40, 50), np.uint8)
    kernels = [ifpp._long_kernel(tilt) for tilt in ifpp.LONG_TILTS]
    expected = np.max([ndimage.correlate(unwrapped / 1, each, mode="nearest") for each in kernels], axis=0)
    np.testing.assert_allclose(ifpp._long_response(unwrapped), expected, atol=0.05)
