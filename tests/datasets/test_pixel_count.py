"""A run learns from the headers how large its images are."""

import imagecodecs
import numpy as np
import pytest

from irisassets import datasets
from tests.datasets.pictures import save, tiff
from tests.records import made

IMAGE = np.arange(600).astype(np.uint8).reshape(20, 30)


@pytest.mark.parametrize(
    "file",
    [
        *(save(IMAGE, form) for form in ("BMP", "PNG", "JPEG", "JPEG2000", "PPM")),
        save(IMAGE, "PNG", "RGB"),
        tiff(IMAGE[:4, :4], IMAGE),
        made.record(save(IMAGE, "PNG")),
        made.record(IMAGE.tobytes(), form=2, size=(30, 20)),
        made.record(bytes(imagecodecs.jpegls_encode(IMAGE))),
    ],
    ids=range(10),
)
def test_the_header_gives_the_size_of_the_image_that_is_read(file):
    assert datasets.count_pixels(file) == datasets.read_image(file).size == 600


@pytest.mark.parametrize("file", [b"", b"no image", b"II*\0cut", b"P5 8000 8000 255 "], ids=range(4))
def test_a_file_that_will_be_skipped_counts_for_nothing(file):
    assert datasets.count_pixels(file) == 0
