import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy.fft import dctn, idctn
from skimage import data

from irisassets.compression import jpeg_history
from irisassets.compression.comb import find_comb
from irisassets.datasets import synthetic


def saved(image, kind="JPEG", **options):
    """The pixels after saving, and the file."""
    file = io.BytesIO()
    Image.fromarray(image).save(file, kind, **options)
    return np.array(Image.open(file).convert("L")), file.getvalue()


@pytest.fixture(scope="module")
def originals():
    eyes = [synthetic.draw(subject, "R", 1).image for subject in range(2, 6)]
    return [*eyes, data.camera(), data.moon(), data.text(), data.microaneurysms()]


def test_the_pixels_tell_the_quality_within_two(originals):
    for offset, image in enumerate(originals):
        for quality in range(95 - offset, 49, -8):
            history = jpeg_history(saved(image, quality=quality)[0])
            assert (history.verdict, history.source) == ("jpeg", "pixels")
            assert history.quality == pytest.approx(quality, abs=2)


def test_images_that_were_never_jpegs_raise_no_alarm(originals):
    drawings = [(255 * data.shepp_logan_phantom()).astype(np.uint8), data.checkerboard()]
    for image in [*originals, *drawings]:
        history = jpeg_history(*saved(image, "PNG"))
        assert (history.verdict, history.quality, history.source) == ("none_found", None, None)


@pytest.mark.parametrize(("top", "left"), [(3, 5), (0, 4), (7, 0)])
def test_a_cropped_jpeg_is_found(eye, top, left):
    assert jpeg_history(saved(eye, quality=60)[0][top:, left:]).quality == 60


def test_header_and_pixels_agree_on_a_jpeg_file(eye):
    history = jpeg_history(*saved(eye, quality=83))
    assert (history.source, history.header_quality, history.pixel_quality) == ("header", 83, 83)


def test_a_mild_second_compression_does_not_hide_the_first(eye):
    history = jpeg_history(*saved(saved(eye, quality=60)[0], quality=98))
    assert (history.source, history.header_quality) == ("pixels", 98)
    assert history.quality == pytest.approx(60, abs=2)


def test_the_header_tells_what_flat_pixels_cannot():
    history = jpeg_history(*saved(np.full((64, 64), 90, np.uint8), quality=40))
    assert (history.verdict, history.quality, history.pixel_quality) == ("jpeg", 40, None)


def test_a_header_that_is_cut_short_leaves_the_pixels_to_decide(eye):
    image, file = saved(eye[:96, :96], quality=70)
    assert {jpeg_history(image, file[:length]).quality for length in range(0, 340, 3)} == {70}


def test_steps_need_not_be_whole_numbers():
    noise = np.random.default_rng(0).normal(128, 20, (30, 8, 40, 8))
    quantised = np.rint(dctn(noise, axes=(1, 3), norm="ortho") / 6.5) * 6.5
    comb = find_comb(np.rint(idctn(quantised, axes=(1, 3), norm="ortho")).astype(np.uint8).reshape(240, 320))
    assert np.count_nonzero(comb.evidence) == 60
    assert comb.steps[comb.evidence > 0] == pytest.approx(6.5, rel=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (7, 7), (8, 8), (16, 17), (3, 900), (900, 3)])
def test_an_image_too_small_to_tell_shows_nothing(shape):
    assert jpeg_history(np.random.default_rng(1).integers(1, 255, shape, np.uint8)).verdict == "none_found"


def test_fifty_megapixels_need_less_memory_than_the_image(eye):
    huge = np.tile(saved(eye, quality=80)[0], (26, 25))[3:, 5:]
    tracemalloc.start()
    history = jpeg_history(huge)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert history.quality == 80
    assert peak < huge.nbytes
