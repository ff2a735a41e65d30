"""From an eye image to an iris record of a size or a profile, whose header says what the record holds."""

from __future__ import annotations

import builtins
import datetime
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path

import numpy as np

from irisassets import compression, datasets, kinds, records, segmentation
from irisassets.arrays import Array, Grey, require_grey
from irisassets.datasets.labels import side
from irisassets.datasets.record_pictures import representation
from irisassets.errors import Failure, InputError
from irisassets.records import profiles
from irisassets.records.image_kinds import KINDS
from irisassets.records.profiles import Profile
from irisassets.records.writing import device_numbers
from irisassets.segmentation import Segmentation

TUNED, LOSSLESS = "iso-tuned", "iso-lossless"
CODECS = (TUNED, "iso", LOSSLESS)
# A codec stays a little below its budget, so the budget must lie above a profile's least size. These are tried in turn.
HEADROOM = (1.01, 1.1, 1.5, 3)
LARGEST_SIZE = 100_000_000  # bytes


def pack(
    image: Array | str | Path,
    bytes: int | None = None,
    *,
    profile: str | Path | Profile | None = None,
    kind: str | None = None,
    codec: str | None = None,
    eye: str | None = None,
    date: datetime.date | str | None = None,
    device: str | None = None,
    grey: datasets.GreyFrom | None = None,
    ignore_earlier_loss: bool = False,
) -> builtins.bytes:
    """An iris record (ISO/IEC 19794-6:2011) of at most so many bytes, or one that meets a profile.

    `image` is 8-bit pixels or a file. The options are those of the command `irisassets pack`. Raises `Failure`
    if the image shows no iris or cannot meet the size or the profile, and `InputError` for a wrong argument.
    """
    recipe, stated = Recipe.of(bytes, profile, kind, codec, ignore_earlier_loss), Stated.of(eye, date, device)
    if device is not None and not device_numbers(stated.device):
        raise InputError(
            f'A record knows a device by its numbers, as in "vendor 29, model 2", not as {device!r}.'
        )
    if isinstance(image, str | Path):
        file = Path(image).expanduser().read_bytes()
        if records.is_biometric(file) and len(records.read(file)) > 1:
            raise InputError(f"{image} holds several images. Pack its folder with `irisassets pack`.")
        pixels = datasets.read_image(file, grey=grey or ("red" if datasets.in_colour([file]) else "luma"))
        return recipe.make(pixels, stated, file).record
    return recipe.make(_as_grey(np.asarray(image), grey), stated).record


@dataclass(frozen=True)
class Stated:
    """What is known of a capture besides its pixels."""

    eye: str | None = None
    date: datetime.date | None = None
    device: str | None = None

    @classmethod
    def of(cls, eye: str | None, date: datetime.date | str | None, device: str | None) -> Stated:
        """From what a person typed."""
        if eye is not None and not side(str(eye)):
            raise InputError(f"The eye is {eye!r}. Write L or R, for the person's own left or right.")
        moment = None if date is None else _moment(str(date))
        return cls(side(str(eye)), moment, None if device is None else str(device))


@dataclass(frozen=True)
class Packed:
    record: bytes
    header: records.Representation
    iris: tuple[int, int, int]  # the x and y of its centre in the record's picture, and its diameter
    notes: list[str]  # what the sender should know of this record


@dataclass(frozen=True)
class Recipe:
    """How a batch's records are made."""

    size: int | None  # the most bytes
    profile: Profile
    kind: str
    codec: str
    ignore_earlier_loss: bool

    @classmethod
    def of(
        cls,
        size: int | None,
        profile: str | Path | Profile | None,
        kind: str | None,
        codec: str | None,
        ignore_earlier_loss: bool,
    ) -> Recipe:
        """Fills in the defaults, and refuses options with which no image could get a record."""
        rules = Profile() if profile is None else profiles.load(profile)
        codec = codec or (LOSSLESS if rules.lossless else TUNED)
        allowed = [each for each in KINDS if each in (rules.kinds or KINDS)]
        kind = kind or allowed[0 if codec == LOSSLESS else -1]
        if codec not in CODECS:
            raise InputError(f"The codec {codec!r} makes no iris records. Choose from: {', '.join(CODECS)}.")
        if kind not in KINDS:
            raise InputError(f"There is no kind {kind!r}. Choose from: {', '.join(KINDS)}.")
        if size is not None and not (
            isinstance(size, Integral) and records.HEADER_BYTES < size <= LARGEST_SIZE
        ):
            raise InputError(f"A record cannot have {size!r} bytes. Give a whole number, such as 2000.")
        fixed = rules.reasons(
            edition=2011, kind=kind, format="jpeg 2000", bit_depth=8, lossless=codec == LOSSLESS, bytes=size
        )
        if fixed:
            raise InputError(f"No such record can meet {rules.name}: {'; '.join(fixed)}.")
        size = int(size) if size else rules.most_record_bytes
        if not (size or codec == LOSSLESS or rules.least_image_bytes or rules.most_ratio):
            raise InputError(
                "Give the records' size in bytes, or a profile that has one. `advise` recommends a size."
            )
        return cls(size, rules, kind, codec, ignore_earlier_loss)

    def make(self, image: Grey, stated: Stated, file: bytes = b"", position: int | None = None) -> Packed:
        """`file` is what the image was read from, if anything. It may be a record, with the image at `position`."""
        source = representation(file, position)
        stated = _completed(stated, source, position)
        found = _one_iris(image)
        x, y, (height, width) = kinds.frame(self.kind, found)
        diameter = kinds.diameter((height, width), found)
        assert found.limbus and diameter
        iris = round(found.limbus.x - x), round(found.limbus.y - y), diameter
        # What came cropped or masked stays so.
        kind = max(self.kind, kinds.shown(image, found, source.kind if source else None), key=KINDS.index)
        came_lossy = self.codec == LOSSLESS and bool(
            datasets.provenance_of(file, position).history(image)["lossy"]
        )
        lossy = self.codec != LOSSLESS or (came_lossy and not self.ignore_earlier_loss)
        self._require(
            self.profile.reasons(
                kind=kind, earlier_loss=lossy, eye_stated=bool(stated.eye), diameter=diameter
            )
        )

        (encoded,) = records.read(self._compress(kinds.make(image, self.kind, found), found))
        header = replace(
            encoded,
            kind=kind,
            history="lossy" if lossy else "lossless",
            eye=stated.eye,
            captured=stated.date,
            device=stated.device if device_numbers(stated.device) else None,
        )
        record = records.write(header, iris)
        self._require(self.profile.reasons(bytes=len(record), width=width, height=height))
        return Packed(record, header, iris, list(_notes(header, stated, found, came_lossy)))

    def _compress(self, picture: Grey, found: Segmentation) -> bytes:
        """The largest file within the size. Without a size, about the smallest that the profile allows."""
        regions = kinds.regions(self.kind, found) if compression.CODECS[self.codec].guided else None
        least = self.profile.least_bytes(*picture.shape[::-1])
        for budget in [self.size] if self.size else [math.ceil(least * more) for more in HEADROOM]:
            (file,) = compression.compress(
                picture, self.codec, [(budget, None)], ceiling=True, regions=regions
            )
            if len(file.data) >= least:
                break
        if self.size and len(file.data) > self.size:
            raise Failure(f"its smallest record has {len(file.data):,} bytes, which is over {self.size:,}")
        return file.data

    def _require(self, reasons: list[str]) -> None:
        if reasons:
            raise Failure("; ".join(reasons))


def _one_iris(image: Grey) -> Segmentation:
    """Cropping and painting around the wrong place would ruin the record, and nobody would notice."""
    found = segmentation.segment(image, kinds.LOCATOR)
    if found.failure:
        raise Failure("no iris was found")
    if found.second_eye:
        raise Failure("the frame shows two eyes, so it is unclear which to pack")
    if found.confidence is not None and found.confidence < segmentation.LOW_CONFIDENCE:
        raise Failure("the iris's outline is too uncertain")
    return found


def _completed(stated: Stated, source: records.Representation | None, position: int | None) -> Stated:
    if source is None:
        return stated
    if stated.eye and source.eye and stated.eye != source.eye:
        raise Failure(f"the eye is given as {stated.eye}, but the source record states {source.eye}")
    if stated.eye and position and not source.eye:
        raise Failure("one eye is given for a file of several images, and this one does not state its own")
    return Stated(stated.eye or source.eye, stated.date or source.captured, stated.device or source.device)


def _notes(
    header: records.Representation, stated: Stated, found: Segmentation, came_lossy: bool
) -> Iterator[str]:
    if not header.eye:
        yield "the eye is not stated"
    if not header.captured:
        yield "the date is unknown, so the header has the placeholder 2000-01-01"
    if stated.device and not header.device:
        yield "the device is not stated, since a record takes only a vendor's and a model's number"
    if came_lossy:
        yield "the picture was compressed with loss before"
    if not kinds.padded(found):
        return
    if found.mask[[0, -1]].any() or found.mask[:, [0, -1]].any():
        yield "the frame cuts off part of the iris"
    if header.kind == "cropped":
        yield "the crop leaves the frame and is padded with black, which misleads some matchers"


def _moment(text: str) -> datetime.date:
    """Only the year can come first without doubt: 01/02/2024 is two different days."""
    text = re.sub(
        r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda day: "{}-{:0>2}-{:0>2}".format(*day.groups()), text
    )
    try:
        moment = datetime.datetime.fromisoformat(text)
        return moment.astimezone(datetime.UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise InputError(f"The date is {text!r}. Write it as 2024-03-15, or 2024-03-15 14:30:00.") from None


def _as_grey(pixels: Array, grey: datasets.GreyFrom | None) -> Grey:
    if pixels.dtype == np.uint8 and pixels.shape[2:] == (3,):
        if grey is None and (pixels != pixels[..., :1]).any():
            raise InputError(
                'The image is in colour. Pass it as red, green and blue (OpenCV has blue first), with grey="red".'
            )
        pixels = datasets.to_grey(pixels, grey or "red")
    require_grey(pixels)
    return pixels
