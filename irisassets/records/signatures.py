"""Telling biometric formats apart by their first bytes, so that a refusal can say what the file is."""

import codecs
import re

from irisassets.records.layout import IDENTIFIER, VERSION_2005, VERSION_2011

SIGNATURE_BYTES = 1024  # enough for an XML file's root, behind its declaration and a comment

_XML_ROOT = rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?%s[\s>]"
_OTHER_FORMATS = {
    rb"FIR\0": "finger image record (ISO/IEC 19794-4), not an iris",
    rb"FAC\0": "face image record (ISO/IEC 19794-5), not an iris",
    rb"FMR\0": "finger minutiae record (ISO/IEC 19794-2), not an iris",
    rb"IIR\x00013\0": "iris record in NIST's variant 013, which is not read; extract its images",
    rb"IIR\x00015\0": "iris record in NIST's variant 015 (IREX I), which is not read; extract its images",
    # The tag of an iris block, its length in any of its forms, and the tag of the version.
    rb"\x66(?:[\0-\x80]|\x81.|\x82..|\x83...|\x84....)\xa0": (
        "iris record after ISO/IEC 39794-6, which is not read; extract its images"
    ),
    rb"1\.0?01:\d+\x1d": "ANSI/NIST-ITL transaction, which is not read; extract its Type-17 images",
    _XML_ROOT % b"NISTBiometricInformationExchangePackage": (
        "ANSI/NIST-ITL transaction in XML, which is not read; extract its Type-17 images"
    ),
    _XML_ROOT % b"BIR": "CBEFF XML, which is not read; decode the base64 of each iris BDB to a file",
    rb"SUlSADA": "iris record as base64 text; decode it first",
}
_SIGNATURES = {re.compile(pattern, re.DOTALL): name for pattern, name in _OTHER_FORMATS.items()}


def is_biometric(data: bytes) -> bool:
    """Whether a file starts as an iris record does, or as a format that `refusal` can name."""
    return data.startswith(IDENTIFIER) or _other_format(data[:SIGNATURE_BYTES]) is not None


def refusal(head: bytes) -> str | None:
    """Why a file with these first bytes is not read. None for an iris record of 2011 or 2005."""
    if name := _other_format(head):
        return name
    if not head.startswith(IDENTIFIER):
        return "not an iris record"
    if _was_decoded_as_text(head):
        return "iris record ruined by being decoded as UTF-8 text; get the original, and copy it as binary"
    version = head[len(IDENTIFIER) :][: len(VERSION_2011)]
    if len(version) == len(VERSION_2011) and version not in (VERSION_2011, VERSION_2005):
        number = version[:3].decode() if version[:3].isdigit() else f"0x{version.hex()}"
        return f"iris record of the unknown version {number}; only 020 (2011) and 010 (2005) are read"
    return None


def _other_format(head: bytes) -> str | None:
    return next((name for signature, name in _SIGNATURES.items() if signature.match(head)), None)


def _was_decoded_as_text(head: bytes) -> bool:
    """Then all of it is UTF-8, with the replacement character wherever the bytes were not."""
    try:
        # An incremental decoder, since the head may end within a character.
        return "\N{REPLACEMENT CHARACTER}" in codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
