"""Nine image quality metrics on 8-bit grey images, one file each."""

from irisassets.quality.judge import METRICS, Judge, measure, usable
from irisassets.quality.metric import Metric, Reading

__all__ = ["METRICS", "Judge", "Metric", "Reading", "measure", "usable"]
