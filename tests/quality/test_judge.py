import math

import numpy as np
import pytest

from irisassets.errors import InputError
from irisassets.quality import METRICS, Judge, Metric, Reading, measure, usable

AVAILABLE, _ = usable(list(METRICS), download=False)


def noise(shape=(170, 200), seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def test_an_error_of_one_grey_level_is_48_decibels():
    image = noise() // 2
    assert measure(image, image + 1, ["psnr"]) == {"psnr": pytest.approx(20 * math.log10(255))}


def test_an_image_against_itself_is_perfect_or_saturated():
    readings = Judge(noise(), AVAILABLE)(noise())
    assert readings["psnr"] == readings["nqm"] == Reading(math.inf, saturated=True)
    assert readings["msssim"] == Reading(pytest.approx(1))
    assert readings["rfsim"] == Reading(1)
    assert readings["vsnr"].saturated


@pytest.mark.parametrize("grey", [0, 77, 255])
def test_a_flat_image_leaves_most_metrics_undefined(grey):
    flat = np.full((241, 323), grey, np.uint8)
    defined = {name: value for name, value in measure(flat, flat, AVAILABLE).items() if value is not None}
    assert defined == {"psnr": math.inf, "msssim": pytest.approx(1), "anisotropy": 0}


def test_msssim_is_undefined_for_an_inverted_image():
    assert (
        Judge(noise(), ["msssim"])(255 - noise())["msssim"].failure == "the images are negatively correlated"
    )


@pytest.mark.parametrize(("name", "side"), [("msssim", 161), ("nrpqa", 16), ("anisotropy", 4), ("vsnr", 2)])
def test_an_image_one_pixel_too_small_is_undefined_with_a_reason(name, side):
    image = noise((side, 200))
    assert measure(image, image // 2, [name])[name] is not None
    reading = Judge(image[1:], [name])(image[1:] // 2)[name]
    assert reading == Reading(None, f"the image is smaller than {side}x{side}")


@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 300), (2, 2), (3, 5), (17, 16), (300, 4), (97, 193)])
def test_any_image_gives_a_number_or_a_reason(shape):
    stripes = (np.indices(shape)[1] % 2 * 255).astype(np.uint8)
    images = [noise(shape), np.zeros(shape, np.uint8), stripes]
    for reference in images:
        judge = Judge(reference, AVAILABLE)
        for distorted in images:
            for reading in judge(distorted).values():
                assert reading.failure if reading.value is None else reading.value > -math.inf


def test_a_reading_does_not_depend_on_earlier_ones_or_on_the_arrays_layout():
    reference, distorted = noise(), noise() // 16 * 16
    expected = Judge(reference, AVAILABLE)(distorted)
    judge = Judge(reference, AVAILABLE)
    reference[:] = 0
    judge(noise(seed=1))
    assert judge(np.asfortranarray(distorted)) == expected


@pytest.mark.parametrize("bad", [noise() / 255, noise((170, 200, 3)), noise((0, 5)), None])
def test_anything_but_grey_bytes_is_refused(bad):
    with pytest.raises(InputError, match=r"distorted image .* uint8 array"):
        measure(noise(), bad, ["psnr"])
    with pytest.raises(InputError, match=r"reference image .* uint8 array"):
        measure(bad, noise(), ["psnr"])


def test_images_of_two_sizes_are_refused():
    with pytest.raises(InputError, match=r"\(200, 170\) and its reference \(170, 200\)"):
        measure(noise(), noise().T, ["psnr"])


def test_an_unknown_metric_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no metric 'ssim'\. Choose from: psnr, msssim"):
        measure(noise(), noise(), ["ssim"])


def test_a_new_metric_has_its_reference_prepared_once(monkeypatch):
    prepared = []

    def prepare(reference):
        prepared.append(reference)
        return int(reference.max())

    metric = Metric(lambda peak, distorted: int(distorted.max()) - peak or math.nan, prepare=prepare)
    monkeypatch.setitem(METRICS.built_in, "peak", metric)
    image = np.full((2, 2), 10, np.uint8)
    judge = Judge(image, ["peak"])
    assert judge(image + 3) == {"peak": Reading(3)}
    assert judge(image) == {"peak": Reading(None, "the metric is undefined for this image")}
    assert len(prepared) == 1
