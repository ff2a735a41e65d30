"""The ten measures: what each means, which values pass, and all of them for one image."""

from dataclasses import dataclass

import numpy as np

from irisassets.arrays import Floats, Grey
from irisassets.captures import frame, geometry, regions
from irisassets.segmentation import Segmentation

# Raise it whenever a value or a limit changes. The usable area also changes with `unwrap_mask`.
VERSION = 1


@dataclass(frozen=True)
class Measure:
    """Higher is better, unless the measure is bounded on both sides."""

    meaning: str
    at_least: float | None = None
    above: float | None = None
    between: tuple[float, float] | None = None

    @property
    def limit(self) -> str | None:
        """The recommended values in words, if there are any."""
        if self.between is not None:
            return "{:g} to {:g}".format(*self.between)
        if self.above is not None:
            return f"above {self.above:g}"
        return None if self.at_least is None else f"at least {self.at_least:g}"

    def passes(self, value: float | None) -> bool | None:
        """None if no limit is recommended. What could not be measured fails."""
        if self.limit is None:
            return None
        if value is None:
            return False
        if self.between is not None:
            return self.between[0] <= value <= self.between[1]
        if self.above is not None:
            return value > self.above
        return self.at_least is not None and value >= self.at_least

    @property
    def ideal(self) -> float | None:
        """The middle of the recommended range, for a measure that has one."""
        return None if self.between is None else sum(self.between) / 2

    def merit(self, values: Floats) -> Floats:
        """The values on a scale where higher is always better. NaN, for not measured, is the worst."""
        folded = values if self.ideal is None else -np.abs(values - self.ideal)
        return np.where(np.isnan(folded), -np.inf, folded)


MEASURES = {
    "usable_area": Measure("The per cent of the iris that no lid, lash, glint or frame hides", at_least=70),
    "sclera_contrast": Measure("The contrast between the iris and the white of the eye, 0 to 100", above=5),
    "pupil_contrast": Measure("The contrast between the iris and the pupil, 0 to 100", at_least=30),
    "pupil_circularity": Measure("How round the pupil is, 0 to 100"),
    "grey_utilisation": Measure("How many grey levels the image uses, in bits", at_least=6),
    "iris_radius": Measure("The radius of the iris, in pixels", at_least=80),
    "dilation": Measure("The size of the pupil, in per cent of the iris's", between=(20, 70)),
    "concentricity": Measure("How well the pupil is centred in the iris, 0 to 100", at_least=90),
    "margin": Measure("The room between the iris and the frame, in per cent of what is asked for", above=80),
    "sharpness": Measure("How much fine detail the image has, 0 to 100"),
}


def measure(image: Grey, found: Segmentation) -> dict[str, float | None]:
    """Each of `MEASURES`. Without an iris, all are None but the two that look at the whole frame."""
    values: dict[str, float | None] = dict.fromkeys(MEASURES)
    values |= {"grey_utilisation": frame.grey_utilisation(image), "sharpness": frame.sharpness(image)}
    pupil, limbus = found.pupil, found.limbus
    if pupil is None or limbus is None:
        return values
    values["usable_area"] = regions.usable_area(image, found)
    values["pupil_contrast"], values["sclera_contrast"] = regions.contrasts(image, found)
    return values | {
        "pupil_circularity": geometry.circularity(pupil),
        "iris_radius": float(limbus.radius),
        "dilation": geometry.dilation(pupil, limbus),
        "concentricity": geometry.concentricity(pupil, limbus),
        "margin": geometry.margin(limbus, found.shape),
    }
