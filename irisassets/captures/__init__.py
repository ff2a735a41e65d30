"""How good a capture is: ten measures after ISO/IEC 29794-6, and the limits that it recommends."""

from irisassets.captures.measures import MEASURES, VERSION, Measure, measure

__all__ = ["MEASURES", "VERSION", "Measure", "measure"]
