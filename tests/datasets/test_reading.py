import io
import struct

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from irisassets.datasets import read_image, read_mask, read_points
from irisassets.errors import Failure
from tests.datasets.pictures import save, tiff, with_palette

PICTURE = np.random.default_rng(0).integers(0, 256, (37, 51), np.uint8)
WIDE = PICTURE.astype(np.uint16) * 257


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


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("form", "pixels"), [("PNG", PICTURE), ("PNG", WIDE), ("TIFF", PICTURE), ("JPEG", PICTURE)]
)
def test_a_picture_is_turned_upright_once(form, pixels, orientation):
    stored = Image.fromarray(read_image(save(pixels, form)))
    stored.getexif()[0x0112] = orientation
    image = read_image(save(pixels, form, exif=stored.getexif()))
    np.testing.assert_array_equal(image, ImageOps.exif_transpose(stored))


TIFF_FORMS = {
    "white is zero": tiff(255 - PICTURE, photometric="miniswhite"),
    "white is zero, 16 bits": tiff(65535 - WIDE, photometric="miniswhite"),
    "planes": tiff(np.stack([WIDE] * 3), photometric="rgb", planarconfig="separate", compression="zlib"),
    "big-endian, signed": tiff(PICTURE.astype(np.int16) * 16, byteorder=">", compression="zlib"),
    "tiles": tiff(PICTURE, tile=(16, 16), compression="lzw", predictor=True),
    "thumbnail first": tiff(PICTURE[::4, ::4], PICTURE),
    "thumbnail last": tiff(PICTURE, PICTURE[::4, ::4]),
    "doubles": tiff(PICTURE / 255),
    "grey and alpha": save(PICTURE, "TIFF", "LA"),
    "inks": save(PICTURE, "TIFF", "CMYK"),
    "luma and chroma": save(PICTURE, "TIFF", "YCbCr"),
}


@pytest.mark.parametrize("form", TIFF_FORMS)
def test_every_form_of_tiff_gives_the_same_picture(form):
    np.testing.assert_array_equal(read_image(TIFF_FORMS[form]), PICTURE, strict=True)


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
def test_jpeg_within_tiff_is_read(mode):
    image = read_image(save(PICTURE, "TIFF", mode, compression="jpeg", quality=100))
    np.testing.assert_allclose(image, PICTURE, atol=2)


def test_the_picture_beneath_a_thumbnail_is_read():
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        writer.write(PICTURE[::4, ::4], subifds=1, subfiletype=1)
        writer.write(PICTURE)
    np.testing.assert_array_equal(read_image(buffer.getvalue()), PICTURE)


@pytest.mark.parametrize("form", ["BMP", "PNG", "TIFF", "JPEG", "JPEG2000", "PPM"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
@pytest.mark.parametrize("deep", [False, True])
def test_a_cut_off_file_fails(form, share, deep):
    data = save(WIDE if deep and form not in ("BMP", "JPEG") else PICTURE, form)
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


def test_a_huge_tiff_is_refused_from_its_header():
    buffer = io.BytesIO(tiff(PICTURE))
    with tifffile.TiffFile(buffer) as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(7100)
    with pytest.raises(Failure, match="over 50 megapixels"):
        read_image(buffer.getvalue())


def test_a_lack_of_memory_is_not_blamed_on_the_file(monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(tifffile.TiffPage, "asarray", exhausted)
    with pytest.raises(MemoryError):
        read_image(tiff(PICTURE))


def test_points_are_x_then_y():
    assert read_points(b"\xef\xbb\xbf1 2.5\r\n\r\n 3e1\t-4 \r\n").tolist() == [[1, 2.5], [30, -4]]


@pytest.mark.parametrize("data", [b"", b"1 2\n3", b"1 2 3", b"1,5 2,5", b"nan 1", b"\xff\xfe"])
def test_anything_else_is_no_list_of_points(data):
    with pytest.raises(Failure):
        read_points(data)


def test_a_decoder_that_runs_out_of_memory_does_not_blame_the_file(monkeypatch):
    def open_image(*_, **__):
        raise OSError("out of memory when reading image file")

    monkeypatch.setattr("PIL.Image.open", open_image)
    with pytest.raises(MemoryError):
        read_image(b"BM")
