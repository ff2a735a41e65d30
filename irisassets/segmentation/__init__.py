"""Finding the iris in an eye image."""

import numpy as np

from irisassets.arrays import Grey
from irisassets.errors import Failure, InputError
from irisassets.registry import Registry
from irisassets.segmentation import caht, ifpp, osiris, wahet
from irisassets.segmentation.boundaries import Contour, Ellipse
from irisassets.segmentation.segmenter import Segmentation, Segmenter, Sizes
from irisassets.segmentation.sizes import estimate_sizes

__all__ = [
    "SEGMENTERS",
    "Contour",
    "Ellipse",
    "Segmentation",
    "Segmenter",
    "Sizes",
    "estimate_sizes",
    "segment",
]

SEGMENTERS: Registry[Segmenter] = Registry(
    "segmenter",
    {
        "caht": caht.SEGMENTER,
        "wahet": wahet.SEGMENTER,
        "ifpp": ifpp.SEGMENTER,
        "osiris": osiris.SEGMENTER,
    },
)


def segment(image: Grey, name: str, sizes: Sizes | None = None) -> Segmentation:
    """Find the iris with the named segmenter. Where it finds none, the result has a `failure`."""
    segmenter = SEGMENTERS[name]
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.ndim != 2:
        raise InputError("An eye image must be a 2-D array of uint8. Convert it to 8-bit grey.")
    try:
        return segmenter.find(np.ascontiguousarray(image), sizes or estimate_sizes([image]))
    except Failure as failure:
        return Segmentation.failed((image.shape[0], image.shape[1]), str(failure))
