"""How large a sensor's pupils and irises are, estimated from its images alone."""

from collections.abc import Iterable

from irisassets.arrays import Grey
from irisassets.segmentation.segmenter import Sizes


def estimate_sizes(images: Iterable[Grey]) -> Sizes:
    """The diameters of an eye that fills its frame."""
    side = min((min(image.shape) for image in images), default=240)
    return Sizes((side * 50 // 240, side * 160 // 240), (side * 160 // 240, side * 280 // 240))
