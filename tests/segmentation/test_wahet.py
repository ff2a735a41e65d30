import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.morphology import reconstruction

from irisassets.errors import Failure
from irisassets.segmentation import Ellipse, centre, polar, reflections, segment, wahet
from irisassets.segmentation.holes import fill_holes

NOTHING = np.zeros((240, 320), np.bool_)


def painted(pupil, limbus, shades):
    image = np.full((240, 320), shades[2], np.uint8)
    for boundary, shade in ((limbus, shades[1]), (pupil, shades[0])):
        cv2.fillPoly(image, [np.rint(16 * boundary.points).astype(np.int32)], shade, shift=4)
    # Without noise, equalisation would move an edge to the outer end of its blur.
    noise = np.random.default_rng(0).normal(0, 8, image.shape)
    return np.clip(cv2.GaussianBlur(image, (0, 0), 1.5) + noise, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("shades", [(10, 170, 210), (30, 80, 220)], ids=["pupil first", "limbus first"])
def test_two_independent_ellipses_are_found_whichever_is_stronger(shades, sizes, gap):
    pupil, limbus = Ellipse(154, 118, 50, 45, 0.5), Ellipse(158, 121, 102, 95, 0.2)
    found = segment(painted(pupil, limbus, shades), "wahet", sizes)
    assert gap(found.pupil, pupil) < 2
    assert gap(found.limbus, limbus) < 5


def test_most_hard_eyes_are_found(eyes, sizes, gap):
    results = [(segment(eye.image, "wahet", sizes), eye) for eye in eyes]
    assert sum(gap(a.pupil, b.pupil) < 5 and gap(a.limbus, b.limbus) < 10 for a, b in results) >= 10


def test_concentric_edges_elect_their_centre():
    image = painted(Ellipse.circle(201, 97, 30), Ellipse.circle(201, 97, 80), (10, 100, 200))
    gradient = centre.Gradient.sobel(image, 7, NOTHING)
    assert centre.elect(centre.voters(gradient), gradient) == pytest.approx((201, 97), abs=2)


def test_a_flat_image_elects_nothing():
    gradient = centre.Gradient.sobel(NOTHING.view(np.uint8), 7, NOTHING)
    with pytest.raises(Failure, match="no edges"):
        centre.elect(centre.voters(gradient), gradient)


@pytest.mark.parametrize("shape", [(1, 1), (4, 2), (33, 47)])
@pytest.mark.parametrize("size", [5, 7])
def test_the_gradient_is_opencvs_except_where_it_is_ignored(shape, size):
    random = np.random.default_rng(0)
    image, ignore = random.integers(0, 256, shape, np.uint8), random.random(shape) < 0.2
    gradient = centre.Gradient.sobel(image, size, ignore)
    assert np.array_equal(gradient.dx, cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=size) * ~ignore)
    assert np.array_equal(gradient.dy, cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=size) * ~ignore)


def test_the_strongest_fifth_of_the_gradients_vote():
    dx, dy = np.random.default_rng(0).integers(100, 999, (2, 65, 97)).astype(np.float32)
    lengths = np.hypot(dx, dy)
    bar = np.quantile(lengths[::2, ::2], 0.8, method="inverted_cdf")
    assert np.array_equal(centre.voters(centre.Gradient(dx, dy)), np.flatnonzero(lengths > bar))


def test_cells_whose_gradients_disagree_do_not_vote():
    dx = np.zeros((240, 320), np.float32)
    dx[:8, :10] = 5
    dx[8:16, :10] = [5, -5] * 5
    voted = centre.voters(centre.Gradient(dx, np.zeros_like(dx)))
    assert sorted(voted) == [320 * y + x for y in range(8) for x in range(10)]


@pytest.mark.parametrize(("dx", "dy"), [(4, 3), (-3, 4)])
def test_a_line_adds_its_magnitude_along_its_whole_length(dx, dy):
    votes = centre._draw(np.array([[53], [48], [dx], [dy]], np.float32), 50.0, 50.0, 1.0, 1.0)
    y, x = np.nonzero(votes)
    assert votes[y, x] == pytest.approx(np.full(101, 5))
    assert np.abs((x - 53) * dy - (y - 48) * dx).max() <= 0.5 * 4


def test_a_line_that_leaves_the_accumulator_is_drawn_as_far_as_its_edge():
    steps = np.arange(centre.ACCUMULATOR)
    for x, y, dx, dy in np.random.default_rng(0).uniform([0, 0, -9, -9], [100, 100, 9, 9], (50, 4)):
        votes = centre._draw(np.array([[x], [y], [dx], [dy]], np.float32), 50.0, 50.0, 1.0, 1.0)
        if abs(dy) > abs(dx):
            votes, x, y, dx, dy = votes.T, y, x, dy, dx
        across = y + (steps - x) * dy / dx
        seen = np.abs(across - 50) < 50.5
        assert np.array_equal(votes.any(axis=0), seen)
        assert np.abs(votes.argmax(axis=0) - across)[seen].max() < 0.51


@pytest.mark.parametrize(("x", "y"), [(20.3, 11.6), (0, 29), (-7.2, 40.1)])
def test_rays_sample_bilinearly_with_black_outside(x, y):
    image = np.random.default_rng(0).integers(0, 256, (30, 45), np.uint8)
    fan = polar.Fan.circular(x, y, image.shape, 20, 51)
    points = np.array([fan.points(np.full(20, position)) for position in range(51)]).T
    expected = ndimage.map_coordinates(image.astype(float), points[::-1], order=1, mode="grid-constant")
    assert fan.unwrap(image) == pytest.approx(expected, abs=0.51)


def test_a_mask_is_sampled_at_the_nearest_pixel():
    mask = np.random.default_rng(0).random((30, 45)) < 0.5
    fan = polar.Fan(20.3, 14.6, polar.directions(20), 14)
    x, y = np.rint([fan.points(np.full(20, position)) for position in range(14)]).astype(int).T
    assert np.array_equal(fan.unwrap_within(mask.view(np.uint8), mask)[1], mask[y, x])


def test_a_ray_keeps_its_last_value_beyond_the_frame():
    image = np.tile(np.arange(100, dtype=np.uint8), (50, 1))
    fan = polar.Fan(90, 20, polar.directions(4), 15)
    assert fan.unwrap_within(image, image > 95)[0][0].tolist() == [*range(90, 100), *[99] * 5]
    assert fan.unwrap(image)[0].tolist() == [*range(90, 100), *[0] * 5]


def test_the_edge_response_wraps_around_the_rays():
    unwrapped = np.random.default_rng(0).integers(0, 256, (16, 40), np.uint8)
    along = ndimage.correlate1d(unwrapped.astype(float), wahet.EDGE_ALONG, axis=1, mode="constant")
    expected = ndimage.correlate1d(along, wahet.EDGE_AROUND, axis=0, mode="wrap")
    response = polar.edge_response(unwrapped, wahet.EDGE_ALONG, wahet.EDGE_AROUND, cv2.BORDER_CONSTANT)
    assert response == pytest.approx(expected, abs=0.01)


def test_a_low_pass_keeps_the_first_harmonics():
    curve = np.random.default_rng(0).normal(50, 5, 128)
    assert polar.low_pass(curve, 3) == pytest.approx(np.fft.irfft(np.fft.rfft(curve)[:4], 128))


def test_only_points_on_a_brightening_edge_snap():
    response = np.ones((3, 30), np.float32)
    response[:, 13], response[:, 20] = 2, 9
    response[1, 10] = -1
    assert wahet._snap(response, np.array([10.0, 10, 16]), 5, 0, 30).tolist() == [13, 10, 20]


def test_tiles_are_equalised_and_blended_between_their_middles():
    unwrapped = np.random.default_rng(0).integers(0, 256, (12, 60), np.uint8)
    expected = np.zeros(unwrapped.shape)
    for band, tile in enumerate(np.hsplit(unwrapped, 3)):
        share = np.interp(np.arange(60), [10, 30, 50], np.eye(3)[band])
        expected += share * 255 * (tile.ravel() <= unwrapped[..., None]).mean(axis=2)
    assert wahet._equalise_tiles(unwrapped, 20) == pytest.approx(expected, abs=0.501)


def test_spots_are_kept_by_area():
    marked = np.zeros((20, 20), np.uint8)
    marked[1, 1] = marked[10:, 10:] = marked[4, 4] = marked[5, 5] = 1
    assert np.argwhere(reflections.spots(marked, 2, 99)).tolist() == [[4, 4], [5, 5]]


@pytest.mark.parametrize("density", [0, 0.1, 0.4, 1])
def test_spots_are_labelled_and_dilated_as_by_scipy(density):
    marked = np.random.default_rng(0).random((40, 53)) < density
    labels, _ = ndimage.label(marked, np.ones((3, 3)))
    areas = np.bincount(labels.ravel())[labels]
    halo = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    expected = ndimage.binary_dilation(marked & (areas >= 4) & (areas <= 30), halo)
    assert np.array_equal(reflections.spots(marked.view(np.uint8), 4, 30, halo), expected)


def test_a_hole_is_filled_from_its_nearest_intact_pixels():
    random = np.random.default_rng(0)
    image, holes = random.integers(0, 256, (12, 14), np.uint8), random.random((12, 14)) < 0.5
    expected = image.astype(float)
    for hole in np.argwhere(holes):
        offsets = np.argwhere(~holes) - hole
        steps = np.abs(offsets).max(axis=1, keepdims=True)
        rays = [
            offsets[(offsets == steps * (np.array(way) - 1)).all(axis=1)].tolist() for way in np.ndindex(3, 3)
        ]
        nearest = np.array([min(ray, key=np.linalg.norm) for ray in rays if ray])
        weights = 1 / (nearest**2).sum(axis=1)
        expected[tuple(hole)] = np.average(image[tuple((hole + nearest).T)], weights=weights)
    assert reflections.inpaint(image, holes) == pytest.approx(expected, abs=0.501)


def test_filling_holes_is_reconstruction_from_the_border():
    image = np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8)
    marker = image.copy()
    marker[1:-1, 1:-1] = 0
    cross = ndimage.generate_binary_structure(2, 1)
    assert np.array_equal(fill_holes(image), reconstruction(marker, image, footprint=cross))


def test_the_voters_do_not_depend_on_where_the_gradient_lies_in_memory():
    """In blocky JPEGs many gradients are equal, and their last bits then decide which ones vote."""
    slopes = np.random.default_rng(0).choice([0, 4999, 7001, 9998], (2, 61, 83)).astype(np.float32)
    moved = [np.r_[np.zeros(n, np.float32), slopes.ravel()][n:].reshape(slopes.shape) for n in range(16)]
    assert len({centre.voters(centre.Gradient(*each)).tobytes() for each in moved}) == 1
