"""Iris image records after ISO/IEC 19794-6: a header, and the image files that it describes."""

from irisassets.records.record import Record
from irisassets.records.writing import HEADER_BYTES, image_of, relabel, write

__all__ = ["HEADER_BYTES", "Record", "image_of", "relabel", "write"]
