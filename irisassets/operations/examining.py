"""One row of `audit`: what an image is and how good it is, by its picture and not by its header."""

from collections.abc import Iterator

from irisassets import captures, datasets, kinds, records, segmentation
from irisassets.datasets.record_pictures import representation
from irisassets.operations.batches import Row, Source
from irisassets.records import layout, profiles
from irisassets.records.image_files import JPEG_2000_STARTS, JPEG_START
from irisassets.records.profiles import Profile

# In a masked picture, these measures say nothing of the capture.
SPOILT_BY_PAINT = ("grey_utilisation", "sclera_contrast")
_FIRST_BYTES = {
    "jpeg 2000": JPEG_2000_STARTS,
    "png": (b"\x89PNG",),
    "jpeg": (JPEG_START,),
    "bmp": (b"BM",),
    "tiff": (b"II", b"MM"),
}


def examine(source: Source, profile: Profile | None, ignore_earlier_loss: bool) -> Row:
    image, stored = source.image, _Stored(source)
    found = segmentation.segment(image, kinds.LOCATOR)
    kind = kinds.shown(image, found, stored.provenance.declared_kind)
    values = captures.measure(image, found)
    judged = [name for name in values if kind != "masked" or name not in SPOILT_BY_PAINT]
    missed = [name for name in judged if captures.MEASURES[name].passes(values[name]) is False]
    row: Row = stored.provenance.history(image) | values
    row |= {
        "kind": kind,
        "bytes": stored.record_bytes,
        "width": image.shape[1],
        "height": image.shape[0],
        "ratio": image.size / stored.image_bytes,
        "date": stored.header and stored.header.captured,
        "device": stored.header and stored.header.device,
        "iris_diameter": kinds.diameter(image.shape, found),
        "confidence": found.confidence,
        "missed_limits": " ".join(missed) if found.limbus and missed else None,
    }
    if profile:
        reasons = [*_breaches(profile, stored, row, ignore_earlier_loss), *_misstatements(stored, row)]
        row |= {"passes": not reasons, "reasons": "; ".join(reasons) or None}
    return row


class _Stored:
    """How an image lies in its file."""

    def __init__(self, source: Source) -> None:
        self.header = header = representation(source.file, source.position)
        self.provenance = datasets.provenance_of(source.file, source.position)
        picture_file, samples = self.provenance.picture_file, source.picture.samples
        self.lossy = records.is_lossy(picture_file) or self.provenance.truncated
        self.format = _format(picture_file, header.format if header else None)
        bits = source.picture.white.bit_length() if source.picture.white else 8 * samples.itemsize
        self.bit_depth = bits * samples.size // source.image.size

        # Each image of a container counts as a record of its own.
        self.images = len(records.read(source.file)) if source.file.startswith(layout.IDENTIFIER) else None
        self.image_bytes = len(header.image if header else source.file)
        fills_the_file = header is None or self.images == 1
        self.record_bytes = len(source.file) if fills_the_file else self.image_bytes + records.HEADER_BYTES


def _format(picture_file: bytes, declared: str | None) -> str:
    shown = next((name for name, starts in _FIRST_BYTES.items() if picture_file.startswith(starts)), None)
    if shown == "jpeg" and declared == "jpeg-ls":  # the two start alike
        return declared
    return shown or (declared if declared and declared not in _FIRST_BYTES else "unknown")


def _breaches(profile: Profile, stored: _Stored, row: Row, ignore_earlier_loss: bool) -> Iterator[str]:
    header = stored.header
    if row["iris_diameter"] is None:
        yield "no iris was found"
    yield from profile.reasons(
        edition=header.edition if header else profiles.PLAIN_PICTURE,
        images=stored.images,
        kind=row["kind"],
        format=stored.format,
        bit_depth=stored.bit_depth,
        lossless=not stored.lossy,
        earlier_loss=row["declared_history"] == "lossy" or (row["lossy"] and not ignore_earlier_loss),
        history_stated=bool(header.history) if header and header.edition == 2011 else None,
        eye_stated=bool(row["declared_eye"]),
        bytes=stored.record_bytes,
        image_bytes=stored.image_bytes,
        width=row["width"],
        height=row["height"],
        diameter=row["iris_diameter"],
    )


def _misstatements(stored: _Stored, row: Row) -> Iterator[str]:
    """A receiver goes by the header, so one that belies its picture fails under any profile."""
    if (header := stored.header) is None:
        return
    claims = [
        (header.kind, row["kind"]),
        (header.format, stored.format),
        (header.history, "lossy" if stored.lossy else header.history),
        (header.width and f"{header.width} x {header.height}", f"{row['width']} x {row['height']}"),
    ]
    for declared, shown in claims:
        if declared and declared != shown:
            yield f"the header says {declared}, but the image is {shown}"
