"""Profiles: what a programme demands of the records that it is sent."""

import math
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator

from irisassets.errors import SetupError
from irisassets.records.writing import HEADER_BYTES

LONGEST_FILE = 100_000  # bytes. Anything longer was not typed as a profile.

PLAIN_PICTURE = 0  # as an edition
_EDITIONS = {
    PLAIN_PICTURE: "a plain picture",
    2005: "a record after ISO/IEC 19794-6:2005",
    2011: "a record after ISO/IEC 19794-6:2011",
    39794: "a record after ISO/IEC 39794-6",
    17: "an ANSI/NIST-ITL Type-17 record",
}

Count = Annotated[int, Field(strict=True, gt=0)]
Kinds = Annotated[tuple[Literal["whole", "cropped", "masked"], ...], Field(min_length=1)]
Formats = Annotated[tuple[Literal["jpeg 2000", "png", "raw", "jpeg", "jpeg-ls"], ...], Field(min_length=1)]


class Profile(BaseModel):
    """Rules for a record. A rule that is left out allows anything. The fields but `name` are a TOML file's keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = "the profile"
    edition: Literal[2005, 2011, 39794, 17] | None = None
    most_images: Count | None = None  # in one record
    kinds: Kinds | None = None
    formats: Formats | None = None
    bit_depth: Count | None = None
    lossless: StrictBool | None = None  # false demands a lossy image
    eye_required: StrictBool = False
    most_record_bytes: Count | None = None
    least_image_bytes: Count | None = None
    most_ratio: Annotated[float, Field(strict=True, ge=1)] | None = None  # the image's pixels to its bytes
    least_diameter: Count | None = None  # of the iris, in pixels
    most_diameter: Count | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if (self.least_diameter or 0) > (self.most_diameter or math.inf):
            raise ValueError("least_diameter is more than most_diameter")
        if (self.least_image_bytes or 0) + HEADER_BYTES > (self.most_record_bytes or math.inf):
            raise ValueError(
                f"most_record_bytes leaves no room for the image and {HEADER_BYTES} bytes of header"
            )
        return self

    def least_bytes(self, width: int, height: int) -> int:
        """The size of the smallest record that may hold a picture of this size, header included."""
        for_ratio = math.ceil(width * height / (self.most_ratio or math.inf))
        return max(self.least_image_bytes or 0, for_ratio) + HEADER_BYTES

    def reasons(
        self,
        *,
        edition: int | None = None,
        images: int | None = None,
        kind: str | None = None,
        format: str | None = None,
        bit_depth: int | None = None,
        lossless: bool | None = None,
        earlier_loss: bool = False,
        history_stated: bool | None = None,
        eye_stated: bool | None = None,
        bytes: int | None = None,
        image_bytes: int | None = None,
        width: int | None = None,
        height: int | None = None,
        diameter: float | None = None,
    ) -> list[str]:
        """Why a record with these facts breaks the profile; empty if it does not. A fact left out is not judged.

        `lossless` is of the image file in the record, and `earlier_loss` of what came before that.
        `bytes` are the whole record's. `image_bytes` are by default what is left of them after our own header.
        """
        if image_bytes is None and bytes is not None:
            image_bytes = bytes - HEADER_BYTES
        pixels = width * height if width and height else None
        return [
            *self._of_record(edition, images, eye_stated),
            *self._of_picture(kind, format, bit_depth),
            *self._of_loss(lossless, earlier_loss, history_stated),
            *self._of_size(bytes, image_bytes, pixels),
            *self._of_iris(diameter),
        ]

    def _of_record(self, edition: int | None, images: int | None, eye_stated: bool | None) -> Iterator[str]:
        if edition is not None and self.edition and edition != self.edition:
            yield f"it is {_EDITIONS[edition]}, and must be {_EDITIONS[self.edition]}"
        if images and self.most_images and images > self.most_images:
            yield f"the record holds {images} images, and may hold at most {self.most_images}"
        if self.eye_required and eye_stated is False:
            yield "the eye (left or right) must be stated"

    def _of_picture(self, kind: str | None, format: str | None, bit_depth: int | None) -> Iterator[str]:
        if kind and self.kinds and kind not in self.kinds:
            yield f"the kind is {kind}, and must be {' or '.join(self.kinds)}"
        if format and self.formats and format not in self.formats:
            yield f"the format is {format}, and must be {' or '.join(self.formats)}"
        if bit_depth and self.bit_depth and bit_depth != self.bit_depth:
            yield f"the image has {bit_depth} bits a pixel, and must have {self.bit_depth}"

    def _of_loss(
        self, lossless: bool | None, earlier_loss: bool, history_stated: bool | None
    ) -> Iterator[str]:
        if self.lossless is None:
            return
        if lossless is not None and lossless != self.lossless:
            found, wanted = ("lossless", "lossy") if lossless else ("lossy", "lossless")
            yield f"the image is {found}, and must be {wanted}"
        elif self.lossless and earlier_loss:
            yield "the picture was compressed with loss before, and must be lossless"
        if history_stated is False:
            yield "the header must state whether the image is lossless"

    def _of_size(
        self, record_bytes: int | None, image_bytes: int | None, pixels: int | None
    ) -> Iterator[str]:
        if record_bytes and self.most_record_bytes and record_bytes > self.most_record_bytes:
            yield f"the record has {record_bytes:,} bytes, and may have at most {self.most_record_bytes:,}"
        if image_bytes is None:
            return
        if self.least_image_bytes and image_bytes < self.least_image_bytes:
            yield f"the image has {image_bytes:,} bytes, and must have at least {self.least_image_bytes:,}"
        if pixels and self.most_ratio and image_bytes < pixels / self.most_ratio:
            # Rounded up, or 15.02 would be "15, at most 15".
            ratio = math.ceil(10 * pixels / max(image_bytes, 1)) / 10
            yield f"the image is compressed {ratio:g}:1, and may be at most {self.most_ratio:g}:1"

    def _of_iris(self, diameter: float | None) -> Iterator[str]:
        if diameter is None:
            return
        across = round(diameter)  # as a header gives it
        if self.least_diameter and across < self.least_diameter:
            yield f"the iris is {across} pixels across, and must be at least {self.least_diameter}"
        if self.most_diameter and across > self.most_diameter:
            yield f"the iris is {across} pixels across, and may be at most {self.most_diameter}"


# From MOSIP's Biometric Image Specification and its validator. Where they differ, the stricter is taken.
_MOSIP: dict[str, Any] = {"edition": 2011, "most_images": 1, "formats": ("jpeg 2000",), "bit_depth": 8}
BUILT_IN = {
    profile.name: profile
    for profile in (
        Profile(
            name="mosip-authentication",
            kinds=("masked",),
            lossless=False,
            least_image_bytes=3584,
            most_ratio=15,
            least_diameter=150,
            **_MOSIP,
        ),
        Profile(
            name="mosip-registration",
            kinds=("cropped",),
            lossless=True,
            eye_required=True,
            least_diameter=210,
            **_MOSIP,
        ),
    )
}
_KEYS = [key for key in Profile.model_fields if key != "name"]


def load(profile: str | Path | Profile) -> Profile:
    """A built-in profile by its name, or the one in a TOML file, whose name is then its path."""
    if isinstance(profile, Profile):
        return profile
    if profile in BUILT_IN:
        return BUILT_IN[str(profile)]
    path = Path(profile).expanduser()
    if not path.is_file():
        raise SetupError(
            f"There is no profile {str(profile)!r}. Choose {', '.join(BUILT_IN)}, or a TOML file."
        )
    rules = _rules(path)
    for key in rules:
        if key not in _KEYS:
            close = get_close_matches(key.lower(), _KEYS, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(_KEYS)}."
            raise SetupError(f"{path} has the unknown rule {key!r}. {hint}")
    try:
        return Profile(name=str(profile), **rules)
    except ValidationError as error:
        raise SetupError(f"Please mend {path}: {_explain(error.errors()[0])}.") from None


def _rules(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LONGEST_FILE:
        raise SetupError(f"{path} is too long to be a profile: it has over {LONGEST_FILE:,} bytes.")
    try:
        rules = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes and plain spaces."
        ) from None
    if not rules:
        raise SetupError(
            f"{path} has no rules, so it would let anything pass. Use some of: {', '.join(_KEYS)}."
        )
    return rules


def _explain(problem: Any) -> str:
    if not problem["loc"]:
        return str(problem["msg"]).removeprefix("Value error, ")
    cause = "should be a list in [brackets]" if problem["type"] == "tuple_type" else problem["msg"]
    return (
        f"{problem['loc'][0]} {cause.removeprefix('Input ').removeprefix('Tuple ')}, not {problem['input']!r}"
    )
