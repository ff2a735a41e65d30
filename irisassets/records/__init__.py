"""Iris image records after ISO/IEC 19794-6: headers, and the images that they describe. Bytes in, bytes out."""

from irisassets.records.image_files import is_lossy, jpeg_ls_frame
from irisassets.records.reading import read, read_headers
from irisassets.records.representation import Representation
from irisassets.records.signatures import SIGNATURE_BYTES, is_biometric
from irisassets.records.writing import HEADER_BYTES, relabel, write

__all__ = [
    "HEADER_BYTES",
    "SIGNATURE_BYTES",
    "Representation",
    "is_biometric",
    "is_lossy",
    "jpeg_ls_frame",
    "read",
    "read_headers",
    "relabel",
    "write",
]
