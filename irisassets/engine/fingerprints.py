"""What identifies an algorithm."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from typing import Any

import numpy as np

from irisassets.engine.hashing import digest
from irisassets.registry import Registry


@dataclass(frozen=True, order=True)
class Fingerprint:
    """An algorithm's name, version and parameters. Equal fingerprints give equal results."""

    kind: str
    name: str
    version: str
    parameters: str

    @classmethod
    def of(cls, registry: Registry[Any], name: str) -> "Fingerprint":
        algorithm = registry[name]
        library = getattr(algorithm, "library", None)
        stated = f"v{algorithm.version} ({library})" if library else f"v{algorithm.version}"
        return cls(registry.kind, name, stated, digest(_parameters(algorithm)))


def _parameters(value: Any) -> object:
    """The plain data in an algorithm's definition. A change in its code shows only in its `version`."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str | bytes | int | float):
        return value
    if is_dataclass(value):
        return [(field.name, _parameters(getattr(value, field.name))) for field in fields(value)]
    if isinstance(value, partial):
        return _parameters([value.func, value.args, value.keywords])
    if isinstance(value, Mapping):
        return _parameters(list(value.items()))
    if isinstance(value, list | tuple | range):
        return [_parameters(member) for member in value]
    return None
