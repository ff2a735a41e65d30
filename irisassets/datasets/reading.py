"""From the bytes of a file to an image, a mask or points."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from irisassets.arrays import Array, Grey, Mask, Points
from irisassets.errors import Failure

READER_VERSION = 1  # raise it when the same bytes give another array

_FORMATS = ("BMP", "PNG", "TIFF", "JPEG", "JPEG2000", "PPM")
_MOST_PIXELS = 50_000_000
_TOO_LARGE = "over 50 megapixels"
_SENSOR_BITS = (8, 10, 12, 14, 16)


def read_image(data: bytes) -> Grey:
    """Eight-bit grey, upright by its EXIF orientation. Colour becomes BT.601 luma, and alpha is dropped."""
    pixels = _eight_bits(_decode(data))
    return pixels if pixels.ndim == 2 else np.array(Image.fromarray(pixels).convert("L"))


def read_mask(data: bytes) -> Mask:
    """True where a pixel is over half as bright as the brightest, so that 0/1 and 0/255 read alike."""
    pixels = _decode(data)
    brightness = pixels if pixels.ndim == 2 else pixels.max(axis=2)
    white = float(brightness.max())
    # Soft edges and JPEG ringing leave a few pixels in between; a photograph or a map of classes leaves many.
    bright = np.count_nonzero(brightness > 0.8 * white)
    if np.count_nonzero(brightness > 0.2 * white) > 1.5 * bright:
        raise Failure("not a black-and-white mask")
    return np.asarray(brightness > white / 2)


def read_points(data: bytes) -> Points:
    """One `x y` a line."""
    if not data.strip():
        raise Failure("empty file")
    try:
        rows = [line.split() for line in data.decode("utf-8-sig").splitlines()]
        points = np.array([row for row in rows if row], np.float64)
    except ValueError as error:
        raise Failure("not a list of x y points") from error
    if points.shape[1:] != (2,) or not np.isfinite(points).all():
        raise Failure("not a list of x y points")
    return points


def _decode(data: bytes) -> Array:
    """Grey (height, width) or RGB (height, width, 3), at the file's own depth."""
    if not data:
        raise Failure("empty file")
    try:
        # Pillow warns of odd metadata, and of sizes that are refused here anyway.
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            pixels = _pixels(image, data)
    except Image.DecompressionBombError as error:
        raise Failure(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise Failure("not a readable image") from error
    except MemoryError:
        raise
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise Failure("cut-off or damaged image") from error
    if pixels.dtype.kind in "if" and not (pixels.min() >= 0 and pixels.max() < 2**16):
        raise Failure("pixel values outside 0 to 65535")
    return pixels


def _pixels(image: Image.Image, data: bytes) -> Array:
    deep_colour = image.mode in ("RGB", "RGBA") and (
        image.format == "JPEG2000"  # its depth is not told
        or (image.format in ("PNG", "TIFF") and ";16" in str(getattr(image, "tile", "")))
    )
    ImageOps.exif_transpose(image, in_place=True)  # also decodes, and so refuses a cut-off file
    if deep_colour:
        import cv2  # Pillow cuts colour to 8 bits, which blackens 12-bit data and, in JPEG 2000, pure white

        flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH
        if (pixels := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is not None:
            return pixels
    is_grey = image.mode in ("L", "F") or image.mode.startswith("I")
    return np.array(image if is_grey else image.convert("L" if image.mode in ("1", "LA") else "RGB"))


def _eight_bits(pixels: Array) -> Grey:
    """Files seldom say how many of their 16 bits the sensor filled, so take the fewest that hold the data."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "f":
        pixels = np.rint(pixels * 255 if pixels.max() <= 1 else pixels)
    values = pixels.astype(np.uint16)
    high, low = np.divmod(values, 256)
    if np.array_equal(high, low) or not low.any():  # widened from eight bits, however dark the picture
        return np.asarray(high, np.uint8)
    bits = next(bits for bits in _SENSOR_BITS if int(values.max()) < 2**bits)
    return (values >> (bits - 8)).astype(np.uint8)
