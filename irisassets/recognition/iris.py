"""From an image and its segmentation to the codes of any extractors."""

from dataclasses import dataclass
from functools import cached_property

from irisassets.arrays import Grey, Mask
from irisassets.errors import Failure
from irisassets.recognition.matching import EXTRACTORS, encode
from irisassets.recognition.occlusion import unwrap_mask
from irisassets.recognition.rubber_sheet import unwrap
from irisassets.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Iris:
    """The texture and its mask are each made once, when first needed. With no iris, they raise `Failure`."""

    image: Grey
    found: Segmentation

    @cached_property
    def texture(self) -> Grey:
        if self.found.pupil is None or self.found.limbus is None:
            raise Failure(self.found.failure or "a boundary is missing")
        return unwrap(self.image, self.found.pupil, self.found.limbus)

    @cached_property
    def mask(self) -> Mask:
        return unwrap_mask(self.image, self.found)

    def code(self, extractor: str) -> bytes:
        """Raises `Failure` if the segmentation failed, or if the extractor can make no code."""
        return encode(self.texture, extractor, self.mask if EXTRACTORS[extractor].masked else None)
