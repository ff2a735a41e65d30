"""What a record says about one image."""

from dataclasses import dataclass

KINDS = {1: "whole", 2: "whole", 3: "cropped", 7: "masked"}  # 2 is a whole frame of 640 x 480


@dataclass(frozen=True, kw_only=True)
class Record:
    image: bytes
    width: int
    height: int
    kind: str = "whole"
