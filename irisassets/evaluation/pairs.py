"""Which images are compared: the protocol of the fingerprint verification competitions (Maio et al. 2002)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from irisassets.arrays import Ints
from irisassets.errors import InputError

IMPOSTOR_CAP = 500_000
_SEED = 2002


@dataclass(frozen=True, eq=False)
class Pairs:
    """Image numbers with `first < second`, sorted by both. `sampled` says that impostors were left out."""

    first: Ints
    second: Ints
    genuine: NDArray[np.bool_]
    sampled: bool


def fvc_pairs(eyes: Ints, impostors: Literal["first", "all"] = "first", cap: int = IMPOSTOR_CAP) -> Pairs:
    """Every pair within an eye, and every pair across eyes of their first images (or of all their images).

    `eyes` is the class of each image, in the order of the images' names. Of more than `cap` impostor pairs,
    a seeded uniform sample of `cap` is kept.
    """
    if impostors not in ("first", "all"):
        raise InputError(f"There is no impostor protocol {impostors!r}. Choose from: first, all.")
    eyes = np.asarray(eyes)
    by_eye = np.argsort(eyes, kind="stable")
    _, starts, sizes = np.unique(eyes[by_eye], return_index=True, return_counts=True)
    ends = np.repeat(starts + sizes, sizes)

    genuine, _ = _partners(by_eye, np.arange(len(eyes)) + 1, ends)
    if impostors == "first":
        impostor, sampled = _partners(by_eye[starts], np.arange(len(starts)) + 1, len(starts), cap)
    else:
        impostor, sampled = _partners(by_eye, ends, len(eyes), cap)

    first, second = np.sort(np.concatenate([genuine, impostor], axis=1), axis=0)
    order = np.argsort(first * len(eyes) + second)
    return Pairs(first[order], second[order], order < genuine.shape[1], sampled)


def _partners(images: Ints, start: Ints, stop: Ints | int, cap: int | None = None) -> tuple[Ints, bool]:
    """Pair `images[i]` with `images[start[i]:stop[i]]`. Pairs are numbered, so a sample needs no list."""
    counts = stop - start
    total = int(counts.sum())
    if cap is not None and total > cap:
        numbers = np.sort(np.random.default_rng(_SEED).choice(total, cap, replace=False, shuffle=False))
    else:
        numbers = np.arange(total)
    offsets = counts.cumsum() - counts
    owner = np.searchsorted(offsets, numbers, side="right") - 1
    return images[np.stack([owner, start[owner] + numbers - offsets[owner]])], len(numbers) < total
