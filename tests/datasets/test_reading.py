import io
import struct

import cv2
import imagecodecs
import numpy as np
import pytest
from PIL import Image

from irisassets.datasets import read_image, read_mask, read_points
from irisassets.errors import Failure

PICTURE = np.random.default_rng(0).integers(0, 256, (37, 51), np.uint8)
MASK = np.hypot(*np.ogrid[-30:31, -40:41]) < 25


def save(pixels, form, mode=None, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    buffer = io.BytesIO()
    (image.convert(mode) if mode else image).save(buffer, form, **options)
    return buffer.getvalue()


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.asarray(colours, np.uint8).tobytes())
    return image


@pytest.mark.parametrize(
    ("form", "mode"),
    [(form, mode) for form in ("BMP", "PNG", "TIFF", "JPEG2000", "PPM") for mode in ("L", "RGB", "RGBA")]
    + [("PNG", "LA"), ("TIFF", "F"), ("TIFF", "I")],
)
def test_every_lossless_form_gives_the_same_picture(form, mode):
    image = read_image(save(PICTURE, form, mode))
    np.testing.assert_array_equal(image, PICTURE, strict=True)
    assert image.flags.writeable and image.flags.c_contiguous


@pytest.mark.parametrize("form", ["BMP", "PNG", "TIFF"])
def test_a_palette_counts_by_its_colours(form):
    reversed_greys = np.repeat(np.arange(255, -1, -1), 3)
    np.testing.assert_array_equal(
        read_image(save(with_palette(255 - PICTURE, reversed_greys), form)), PICTURE
    )


@pytest.mark.parametrize("scale", [1, 4, 1023 / 255, 16, 4095 / 255, 64, 256, 257])
@pytest.mark.parametrize(
    ("ending", "channels"), [(".png", 1), (".png", 3), (".png", 4), (".tif", 1), (".tif", 3), (".pgm", 1)]
)
def test_a_sixteen_bit_file_is_read_at_the_depth_of_its_data(scale, ending, channels):
    deep = np.dstack([np.rint(PICTURE * float(scale)).astype(np.uint16)] * channels)
    np.testing.assert_array_equal(read_image(cv2.imencode(ending, deep)[1].tobytes()), PICTURE, strict=True)


@pytest.mark.parametrize("form", ["PNG", "JPEG2000"])
def test_a_dark_picture_widened_to_sixteen_bits_stays_dark(form):
    np.testing.assert_array_equal(
        read_image(save((PICTURE // 8).astype(np.uint16) * 257, form)), PICTURE // 8
    )


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.jpeg2k_encode])
@pytest.mark.parametrize("full", [np.uint8(255), np.uint16(65535)])
def test_colour_becomes_luma(encode, full):
    red_green_blue_white = full * np.array([[[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]], np.uint8)
    assert read_image(encode(red_green_blue_white)).tolist() == [[76, 150, 29, 255]]


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG"])
def test_a_picture_is_turned_upright_once(form):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    stored = read_image(save(PICTURE, form))
    np.testing.assert_array_equal(read_image(save(PICTURE, form, exif=exif)), np.rot90(stored, -1))


@pytest.mark.parametrize("form", ["BMP", "PNG", "TIFF", "JPEG", "JPEG2000", "PPM"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_a_cut_off_file_fails(form, share):
    data = save(PICTURE, form)
    with pytest.raises(Failure, match=r"cut-off|not a readable image"):
        read_image(data[: int(len(data) * share)])


@pytest.mark.parametrize("read", [read_image, read_mask])
def test_what_is_no_picture_fails_with_its_reason(read):
    for data, reason in (
        (b"", "empty file"),
        (b"<html>Not found</html>", "not a readable image"),
        (save(np.full((2, 2), np.nan, np.float32), "TIFF"), "pixel values"),
    ):
        with pytest.raises(Failure, match=reason):
            read(data)


@pytest.mark.parametrize("side", [7100, 10_000, 30_000])
def test_a_huge_image_is_refused_from_its_header(side):
    data = bytearray(save(PICTURE, "BMP"))
    struct.pack_into("<ii", data, 18, side, side)
    with pytest.raises(Failure, match="over 50 megapixels"):
        read_image(bytes(data))


@pytest.mark.parametrize(
    "data",
    [
        save(MASK.astype(np.uint8), "PNG"),
        save(MASK * np.uint8(255), "BMP", "RGB"),
        save(MASK * np.uint8(255), "JPEG", quality=75),
        save(MASK * np.uint16(65535), "PNG"),
        save(MASK.astype(np.float32), "TIFF"),
        save(MASK, "TIFF", compression="group4"),
        save(with_palette(MASK, [[0, 0, 0], [128, 0, 0]]), "PNG"),
        save(with_palette(~MASK, [[255, 255, 255], [0, 0, 0]]), "PNG"),
    ],
    ids=["0/1", "colour", "jpeg", "16-bit", "float", "1-bit", "red palette", "white first"],
)
def test_every_form_gives_the_same_mask(data):
    np.testing.assert_array_equal(read_mask(data), MASK, strict=True)


def test_a_black_mask_is_empty():
    assert not read_mask(save(np.zeros((4, 4), np.uint8), "PNG")).any()


@pytest.mark.parametrize("pixels", [PICTURE, PICTURE % 3], ids=["photograph", "three classes"])
def test_a_picture_of_many_shades_is_no_mask(pixels):
    with pytest.raises(Failure, match="black-and-white"):
        read_mask(save(pixels, "PNG"))


def test_points_are_x_then_y():
    assert read_points(b"\xef\xbb\xbf1 2.5\r\n\r\n 3e1\t-4 \r\n").tolist() == [[1, 2.5], [30, -4]]


@pytest.mark.parametrize("data", [b"", b"1 2\n3", b"1 2 3", b"1,5 2,5", b"nan 1", b"\xff\xfe"])
def test_anything_else_is_no_list_of_points(data):
    with pytest.raises(Failure):
        read_points(data)
