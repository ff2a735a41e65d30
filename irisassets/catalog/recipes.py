"""A row's identity: a hash of the algorithms that make it, and the source files that they read.

Algorithms are deterministic, so a recipe stands for its result. That is how a run knows what is missing, and
what it would cost, before it has computed anything.
"""

import hashlib
from dataclasses import dataclass


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


@dataclass(frozen=True, repr=False)
class Recipe:
    key: str
    sources: frozenset[str]  # keys of `Study.hashes`

    def __repr__(self) -> str:
        return self.key


def recipe(*parts: object) -> Recipe:
    """Combine names, versions, parameters and other recipes."""
    sources = frozenset(source for part in parts if isinstance(part, Recipe) for source in part.sources)
    return Recipe(digest(*parts), sources)


def source(name: str) -> Recipe:
    """Something that each image has its own of."""
    return Recipe(name, frozenset([name]))


IMAGE = source("image")
LABELS = source("labels")
TRUTH = source("truth")


def mask_folder(segmenter: str) -> Recipe:
    return source(f"masks of {segmenter}")
