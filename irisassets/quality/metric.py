"""What a quality metric is, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass

from irisassets.arrays import Grey
from irisassets.quality.parameters import ParameterFile


@dataclass(frozen=True)
class Reading:
    """A value, or the reason why there is none. A saturated value is off the scale: keep it out of means."""

    value: float | None
    failure: str | None = None
    saturated: bool = False


@dataclass(frozen=True)
class Metric:
    """`score` takes `(reference, distorted)`, or the distorted image alone unless `full_reference`.

    It returns a number, or a `Reading` to call a finite number saturated, and raises `Failure` where the
    metric is undefined. Raise `version` whenever results change.
    """

    score: Callable[..., float | Reading]
    higher_is_better: bool = True
    full_reference: bool = True
    prepare: Callable[[Grey], object] | None = None  # once a reference; `score` gets the result in its place
    smallest: int = 1  # the shortest side, in pixels
    needs: tuple[ParameterFile, ...] = ()
    version: int = 1
