"""IFPP: iterative Fourier-series pulling and pushing (Uhl and Wild 2012, ICIAR).

Edge peaks around a voted centre are clustered into three smooth curves, and the centre moves to the
balance point of the best. From there the strongest curve is one boundary, and a shifted copy the other.
"""

import math
from functools import cache, lru_cache

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints, Mask, Points, Shape
from irisassets.errors import Failure
from irisassets.kernels import kernel
from irisassets.segmentation import centre, polar, reflections
from irisassets.segmentation.boundaries import VERTICES, Contour
from irisassets.segmentation.polar import Fan
from irisassets.segmentation.segmenter import Segmentation, Segmenter, Sizes

REFLECTION_PERCENTILE = 0.85
REFLECTION_HALO = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
REFLECTION_DILATIONS = 4
LARGEST_REFLECTION = 2000

# The method has a ray for each column of the image at first, and then 512. Its kernels blur over 29 and
# 109 of them and it keeps three harmonics, so a quarter as many will do.
THINNING = 4
_ALONG = np.arange(-14, 15)
ROUND_ALONG = np.exp(-(_ALONG**2) / 72) * np.sin(_ALONG / 4)
ROUND_AROUND = np.exp(-(_ALONG[_ALONG % THINNING == 0] ** 2) / 72)
LONG_TILTS = (-11.25, 0.0, 11.25)  # degrees
LONG_REACH = 54  # rays on either side

HARMONICS = 3
EDGE_WEIGHT = 4  # of a curve's edge strength, against 1 for its shape or size
OUTWARD_BIAS = (0.5, 1.0, 2.0)
SETTLED = 0.1  # pixels
MOST_PULLS = 1000
CONTOUR_VERTICES = 64


def find(image: Grey, sizes: Sizes) -> Segmentation:
    """Find two parallel curves. The method needs no sizes."""
    glints = _reflections(image)
    image = reflections.inpaint(image, glints)
    x, y = _pull_and_push(_roundest_curve(image, *_voted_centre(image, glints)))
    pupil, limbus = _boundaries(image, x, y)
    return Segmentation(pupil, limbus, image.shape)


def retouch(image: Grey) -> Grey:
    return reflections.inpaint(image, _reflections(image))


def _reflections(image: Grey) -> Mask:
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).cumsum()
    bright = image >= int(np.searchsorted(counts, REFLECTION_PERCENTILE * image.size))
    grown: Array = cv2.dilate(bright.view(np.uint8), REFLECTION_HALO, iterations=REFLECTION_DILATIONS)
    return reflections.spots(grown, 1, LARGEST_REFLECTION).view(np.bool_)


def _voted_centre(image: Grey, glints: Mask) -> tuple[float, float]:
    blurred: Array = cv2.GaussianBlur(image.astype(np.float32), (3, 3), 1)
    voters = centre.voters(centre.Gradient.sobel(blurred, 7, ignore=glints))
    x, y = centre.elect(voters, centre.Gradient.sobel(image, 5, ignore=glints))
    return float(round(x)), float(round(y))


def _roundest_curve(image: Grey, x: float, y: float) -> Points:
    """The best of three curves around a rough centre: strong, near to a circle, and far out."""
    height, width = image.shape
    fan = Fan.circular(x, y, image.shape, max(width // THINNING, 16), max(height, 2))
    unwrapped = fan.unwrap(image)
    curves = _three_curves(_long_response(unwrapped))
    strength = _relative(_strengths(_round_response(unwrapped), curves))
    wobble = _relative(curves.var(axis=1))
    return fan.points(curves[np.argmax(OUTWARD_BIAS * (1 - wobble + EDGE_WEIGHT * strength))])


def _pull_and_push(points: Points) -> tuple[float, float]:
    """The point from which equally spaced rays to the curve balance, like springs."""
    angles = polar.angles(len(points)) - np.pi
    middle = _balance(points[:, 0] + 1j * points[:, 1], angles, np.exp(1j * angles))
    return float(round(middle.real)), float(round(middle.imag))


@kernel
def _balance(curve: Array, angles: Floats, rays: Array) -> complex:
    """Plain loops, because NumPy's `argsort` and `interp` take numba longer to compile than any kernel."""
    count, middle = len(curve), 0j
    for point in curve:
        middle += point
    middle /= count
    # The spokes to the curve, sorted by bearing: once around, and a step over at both ends.
    bearings, lengths = np.empty(count + 2), np.empty(count + 2)
    for _ in range(MOST_PULLS):
        for index in range(count):
            spoke = curve[index] - middle
            bearing, at = math.atan2(spoke.imag, spoke.real), index + 1
            while at > 1 and bearings[at - 1] > bearing:
                bearings[at], lengths[at] = bearings[at - 1], lengths[at - 1]
                at -= 1
            bearings[at], lengths[at] = bearing, abs(spoke)
        bearings[0], lengths[0] = bearings[count] - 2 * np.pi, lengths[count]
        bearings[-1], lengths[-1] = bearings[1] + 2 * np.pi, lengths[1]

        pull, at = 0j, 0
        for ray in range(count):
            while bearings[at + 1] <= angles[ray]:
                at += 1
            slope = (lengths[at + 1] - lengths[at]) / (bearings[at + 1] - bearings[at])
            pull += (slope * (angles[ray] - bearings[at]) + lengths[at]) * rays[ray]
        step = pull / count
        middle += step
        if max(abs(step.real), abs(step.imag)) <= SETTLED:
            break
    return middle


def _boundaries(image: Grey, x: float, y: float) -> tuple[Contour, Contour]:
    height, width = image.shape
    fan = Fan.circular(x, y, image.shape, VERTICES // THINNING, max(round(VERTICES * height / width), 2))
    response = _round_response(fan.unwrap(image))
    curves = _three_curves(response)
    means = curves.mean(axis=1)
    _, second, best = np.argsort(_relative(means) + EDGE_WEIGHT * _relative(_strengths(response, curves)))

    near, far = sorted(means[[best, second]])
    gap = far - near
    if means[best] < means[second]:
        offsets = np.arange(int(gap / 2), int(max(fan.length - near, 1.5 * gap)) + 1)
    else:
        offsets = np.arange(int(near / 2 - far), int(-gap / 2) + 1)
    strengths = _strengths(response, curves[best] + offsets[:, None])
    if strengths.max(initial=0) <= 0 or (offset := offsets[strengths.argmax()]) == 0:
        raise Failure("no second boundary runs parallel to the first")
    return _contour(fan, curves[best] + min(offset, 0)), _contour(fan, curves[best] + max(offset, 0))


def _contour(fan: Fan, curve: Floats) -> Contour:
    return Contour(polar.angles(CONTOUR_VERTICES), fan.points(curve)[:: len(curve) // CONTOUR_VERTICES])


def _relative(values: Floats, axis: tuple[int, ...] | None = None) -> Floats:
    return np.asarray(values / np.maximum(np.abs(values).max(axis, keepdims=True), 1e-12))


def _round_response(unwrapped: Grey) -> Floats:
    return polar.edge_response(unwrapped, ROUND_ALONG, ROUND_AROUND, cv2.BORDER_REPLICATE)


def _long_response(unwrapped: Grey) -> Floats:
    """The best response to a long edge, level or slightly tilted, as a boundary is when off centre."""
    rays, length = unwrapped.shape
    around, along = (side // 2 for side in _long_kernel(0).shape)
    shape = (cv2.getOptimalDFTSize(rays + 2 * around), cv2.getOptimalDFTSize(length + 2 * along))
    borders = (around, shape[0] - rays - around, along, shape[1] - length - along)
    spectrum = cv2.dft(cv2.copyMakeBorder(unwrapped, *borders, cv2.BORDER_REPLICATE).astype(np.float32))
    responses = [
        cv2.idft(cv2.mulSpectrums(spectrum, each, 0, conjB=True), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        for each in _long_spectra(shape)
    ]
    return np.ascontiguousarray(np.max(responses, axis=0)[:rays, :length])


@lru_cache(maxsize=4)
def _long_spectra(shape: Shape) -> list[Array]:
    kernels = [_long_kernel(tilt) for tilt in LONG_TILTS]
    return [cv2.dft(np.pad(each, [(0, gap) for gap in np.subtract(shape, each.shape)])) for each in kernels]


@cache
def _long_kernel(degrees: float) -> Floats:
    rays = THINNING * np.arange(-(LONG_REACH // THINNING), LONG_REACH // THINNING + 1)[:, None]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    along, around = cos * _ALONG + sin * rays, cos * rays - sin * _ALONG
    weights = np.exp(-(along**2) / 8 - around**2 / 800) * np.sin(along / 4)
    return np.asarray(weights / weights.max(), np.float32)


def _three_curves(response: Floats) -> Floats:
    """Cluster the rays' peaks by position, and draw a smooth curve through each cluster, innermost first."""
    peaks = _peaks(response)
    heights = np.take_along_axis(response, peaks, axis=1)
    members = np.digitize(peaks, _three_means(peaks)) == np.arange(3)[:, None, None]  # cluster, ray, peak
    means = (peaks * members).sum(axis=(1, 2), keepdims=True) / members.sum(axis=(1, 2), keepdims=True)
    merit = _relative(heights * members, (1, 2)) - _relative(np.abs(peaks - means) * members, (1, 2))
    rays = np.arange(len(response))
    chosen = peaks[rays, np.where(members, merit, -np.inf).argmax(axis=2)]
    curves = [
        np.interp(rays, rays[present], positions[present], period=len(rays))
        for positions, present in zip(chosen, members.any(axis=2), strict=True)
    ]
    return polar.low_pass(np.array(curves), HARMONICS)


@kernel
def _peaks(response: Floats) -> Ints:
    """Each ray's highest peak, then the highest positive response beyond its flank on either side."""
    rays, length = response.shape
    peaks = np.empty((rays, 3), np.int64)
    for ray in range(rays):
        values = response[ray]
        top = 0
        for position in range(length):
            if values[position] > values[top]:
                top = position
        peaks[ray, 0] = top
        for side, step, end in ((1, -1, -1), (2, 1, length)):
            foot = top
            while foot + step != end and values[foot + step] <= values[foot]:
                foot += step
            peaks[ray, side], highest = top, 0.0
            for position in range(foot + step, end, step):
                if values[position] > highest:
                    peaks[ray, side], highest = position, values[position]
    return peaks


# With scikit-learn's `KMeans`, which is not exact, IFPP takes 23 ms an image instead of 14.
def _three_means(positions: Ints) -> Ints:
    """Where the second and third clusters of an exact one-dimensional k-means start."""
    values, counts = np.unique(positions, return_counts=True)
    if len(values) < 3:
        raise Failure("too few edges for three curves")
    return values[list(_best_cuts(counts.cumsum(), (values * counts).cumsum()))]


@kernel
def _best_cuts(counts: Ints, sums: Ints) -> tuple[int, int]:
    """From running counts and sums. The least spread within clusters is the most spread between them."""
    best, cuts = -1.0, (1, 2)
    for first in range(len(counts) - 2):
        for second in range(first + 1, len(counts) - 1):
            between = (
                sums[first] ** 2 / counts[first]
                + (sums[second] - sums[first]) ** 2 / (counts[second] - counts[first])
                + (sums[-1] - sums[second]) ** 2 / (counts[-1] - counts[second])
            )
            if between > best:
                best, cuts = between, (first + 1, second + 1)
    return cuts


@kernel
def _strengths(response: Floats, curves: Floats) -> Floats:
    """The sum of the response along each curve."""
    sums = np.zeros(len(curves))
    for index in range(len(curves)):
        for ray in range(len(response)):
            position = round(curves[index, ray])
            if 0 <= position < response.shape[1]:
                sums[index] += response[ray, position]
    return sums


SEGMENTER = Segmenter(find, version=4, retouch=retouch)
