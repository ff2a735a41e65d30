"""Records put together byte by byte, without the code under test."""

import struct

RIGHT, LEFT = 1, 2


def representation(image, eye=0, kind=1, form=14, properties=0, size=(2, 2), depth=8, qualities=0):
    rest = bytes(14) + bytes([qualities]) + b"\x50\0\0\0\0" * qualities
    rest += struct.pack(">HBBBBHHB", 1, eye, kind, form, properties, *size, depth)
    rest += bytes(2) + b"\xff" * 4 + bytes(12) + struct.pack(">I", len(image)) + image
    return struct.pack(">I", 4 + len(rest)) + rest


def of_2011(*representations):
    body = b"".join(representations)
    return b"IIR\x00020\x00" + struct.pack(">IHBB", 16 + len(body), len(representations), 0, 0) + body


def record(image, **fields):
    return of_2011(representation(image, **fields))


def of_2005(eyes, form=6, properties=0, size=(0, 0), depth=0, polar=0):
    """`eyes` holds pairs of an eye's code and its images."""
    body = b""
    for eye, images in eyes:
        body += struct.pack(">BH", eye, len(images))
        for image in images:
            body += b"\0\x01\x50\xff\xff\xff\xff" + struct.pack(">I", len(image)) + image
    fields = struct.pack(
        ">IHBHHHHHHBB", 45 + len(body), 0, len(eyes), 45, properties, 0, form, *size, depth, polar
    )
    return b"IIR\x00010\x00" + fields + bytes(16) + body
