from itertools import product

import cv2
import numpy as np
import pytest
from scipy import ndimage

from irisassets.segmentation import caht, hough, segment
from irisassets.segmentation.hough import Search
from irisassets.segmentation.votes import LANES, Box, smooth, stack, vote


def test_a_clean_eye_is_found_within_three_pixels(clean_eye, sizes, gap):
    found = segment(clean_eye.image, "caht", sizes)
    assert gap(found.pupil, clean_eye.pupil) < 3
    assert gap(found.limbus, clean_eye.limbus) < 3


def test_most_hard_eyes_are_found(eyes, sizes, gap):
    results = [(segment(eye.image, "caht", sizes), eye) for eye in eyes]
    assert sum(gap(a.pupil, b.pupil) < 5 and gap(a.limbus, b.limbus) < 10 for a, b in results) >= 10


def test_a_pupil_without_an_iris_is_a_failure(sizes):
    image = cv2.circle(np.full((240, 320), 150, np.uint8), (160, 120), 40, 0, cv2.FILLED)
    assert segment(image, "caht", sizes).failure == "no limbus found"


def test_the_short_cuts_find_the_circles_of_the_full_search(eyes, sizes, monkeypatch):
    def everywhere(search):
        circles = search.candidates(search.radii, search.centres)
        return max(circles, key=lambda circle: circle.score)

    quick = [segment(eye.image, "caht", sizes) for eye in eyes[:6]]
    monkeypatch.setattr(Search, "coarse_to_fine", everywhere)
    monkeypatch.setattr(Search, "near_to_far", everywhere)
    full = [segment(eye.image, "caht", sizes) for eye in eyes[:6]]
    assert [(a.pupil, a.limbus) for a in quick] == [(a.pupil, a.limbus) for a in full]


def circle(radius):
    """How many of a circle's points fall on each pixel."""
    angles = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius), endpoint=False)
    counts = np.zeros((2 * radius + 1, 2 * radius + 1), int)
    np.add.at(
        counts, tuple(radius + np.rint(radius * np.array([np.sin(angles), np.cos(angles)])).astype(int)), 1
    )
    return counts


def test_votes_are_sums_over_circles():
    random, box, radii = np.random.default_rng(0), Box(20, 35, 61, 58), [1, 7, 30, 140]
    edges = random.integers(1, 200, (900, 3), np.int32)
    expected = np.zeros((len(radii), 600, 600), int)
    for plane, radius in zip(expected, radii, strict=True):
        angles = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius), endpoint=False)
        for dx, dy in np.rint(radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(int):
            np.add.at(plane, (edges[:, 1] - dy, edges[:, 0] - dx), edges[:, 2])
    assert np.array_equal(vote(stack(edges), radii, box), expected[:, 35:58, 20:61])


def test_edges_that_share_a_cell_vote_as_one_with_their_summed_strength():
    y, x = np.indices((36, 40)).reshape(2, -1)
    strengths = np.random.default_rng(0).integers(200, 256, (36, 40))
    edges = np.column_stack([x, y, strengths.ravel()]).astype(np.int32)
    expected = ndimage.correlate(strengths.reshape(9, 4, 10, 4).sum(axis=(1, 3)), circle(3), mode="constant")
    stacks = stack(edges, cell=4)
    assert len(stacks) == 9 * 10 // LANES
    assert np.array_equal(vote(stacks, [3], Box(0, 0, 10, 9))[0], expected)


def test_smoothing_reuses_what_it_has_smoothed():
    votes = np.random.default_rng(0).integers(0, 2_000_000, (2, 9, 15), np.int32)
    expected = votes.copy()
    for plane, y, x in product(expected, range(1, 8), range(3, 12)):
        plane[y, x] = plane[y - 1 : y + 2, x - 3 : x + 4].sum() // 21
    smooth(votes)
    assert np.array_equal(votes, expected)


@pytest.mark.parametrize(("pull", "winner"), [(0.0, (80, 50)), (40.0, (50, 50))])
def test_the_pull_prefers_a_weaker_circle_at_the_expected_centre(pull, winner):
    canvas = np.zeros((100, 140), np.uint8)
    cv2.circle(cv2.circle(canvas, (50, 50), 12, 230), (80, 50), 12, 255)
    y, x = np.nonzero(canvas)
    edges, centres = np.column_stack([x, y, canvas[y, x]]).astype(np.int32), Box(0, 0, 140, 100)
    (best,) = Search(edges, range(12, 13), centres, (50, 50), 60, 60, pull).candidates([12], centres)
    assert (best.x, best.y) == pytest.approx(winner, abs=3)  # smoothing makes a plateau 7 wide


@pytest.mark.parametrize(("blacks", "whites", "cap"), [(10, 30, 255), (900, 5, 128), (1270, 1280, 255)])
def test_a_stretch_saturates_so_many_pixels(blacks, whites, cap):
    image = np.tile(np.arange(256, dtype=np.uint8), (10, 1))
    ranked = np.sort(image, axis=None).astype(int)
    black, white = ranked[blacks - 1], ranked[-whites]
    expected = np.clip((image - black) * 255 // (white - black), 0, cap)
    assert np.array_equal(caht._stretch(image, blacks, whites, cap), expected)


def test_dark_runs_are_measured_within_the_margin():
    image = np.full((20, 30), 128, np.uint8)
    image[2], image[8, :12], image[9, 10:14] = 0, 127, 0
    assert caht._longest_dark_run(image.T.copy(), 5) == 7
    assert caht._longest_dark_run(image, 5) == 2


def test_painting_out_fades_from_the_rings_mean_to_the_image():
    image = np.random.default_rng(0).integers(0, 256, (50, 60), np.uint8)
    y, x = np.indices(image.shape)
    distance = np.hypot(x - 50, y - 8)
    mean = np.floor(image[(distance > 10) & (distance <= 15)].mean())
    expected = mean + np.clip((distance - 10) / 5, 0, 1) * (image - mean)
    assert caht._paint_out(image, hough.Candidate(0, 50, 8, 10)) == pytest.approx(expected, abs=0.501)


@pytest.mark.parametrize("vertical", [True, False])
def test_edges_are_the_ridges_of_the_gradient(vertical):
    image = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 200, (40, 50)), 2).astype(np.float32)
    dx, dy = (ndimage.sobel(image, axis) for axis in (1, 0))
    strength = np.pad(np.hypot(dx, dy * vertical)[1:-1, 1:-1] / 4, 1)
    angle = np.round(np.arctan2(dy, dx) / (np.pi / 4)) * np.pi / 4
    step, here = np.rint([np.sin(angle), np.cos(angle)]), np.indices(image.shape)
    rival = np.maximum(*(ndimage.map_coordinates(strength, here + way * step, order=0) for way in (1, -1)))
    expected = np.where((strength >= rival) & (np.rint(strength) >= 7), np.rint(strength), 0)
    assert np.array_equal(caht._ridges(image, vertical, 7), expected)


def test_chains_are_kept_by_size_and_shape():
    edges = np.pad(np.random.default_rng(0).random((80, 80)) < 0.3, 1) * np.uint8(9)
    labels, _ = ndimage.label(edges, np.ones((3, 3)))
    expected = []
    for label in range(1, labels.max() + 1):
        y, x = np.nonzero(labels == label)
        if len(x) >= 8 and 3 <= np.ptp(x) <= np.ptp(y) <= 2 * np.ptp(x):
            expected += [[u, v, 9] for u, v in zip(x, y, strict=True)]
    assert expected
    assert sorted(caht._chains(edges, 8, 3, 1, 2).tolist()) == sorted(expected)
