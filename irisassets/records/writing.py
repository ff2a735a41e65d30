"""Writing a record of the 2011 edition, with one lossy JPEG 2000 image."""

import struct

from irisassets.records.record import Record

_GENERAL = struct.Struct(">8sIHBB")
_REPRESENTATION = struct.Struct(">I HBBBBBH BHH B HBBBB HHB HHH 6H I")
HEADER_BYTES = _GENERAL.size + _REPRESENTATION.size
_KINDS = {"whole": 1, "cropped": 3, "masked": 7}


def write(record: Record) -> bytes:
    general = _GENERAL.pack(b"IIR\x00020\x00", HEADER_BYTES + len(record.image), 1, 0, 0)
    representation = _REPRESENTATION.pack(
        _REPRESENTATION.size + len(record.image),
        *(2000, 1, 1, 0, 0, 0, 0),
        *(0, 0, 0, 0),
        *(1, 0, _KINDS[record.kind], 10, 1 + 4 + 128),
        *(record.width, record.height, 8),
        *(0, 0xFFFF, 0xFFFF),
        *(0,) * 6,
        len(record.image),
    )
    return general + representation + record.image


def image_of(data: bytes) -> bytes:
    return data[HEADER_BYTES:]


def relabel(data: bytes, kind: str) -> bytes:
    return data[:38] + bytes([_KINDS[kind]]) + data[39:]
