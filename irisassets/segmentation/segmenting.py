"""The segmenters by name, and the one way in which they are run: framed, once each, and checked."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from irisassets.arrays import Grey, Mask, Shape
from irisassets.errors import Failure, InputError
from irisassets.records.image_kinds import HALF_WIDTH, kind_of
from irisassets.registry import Registry
from irisassets.segmentation import caht, consensus, ifpp, learned, osiris, wahet
from irisassets.segmentation.framing import CLOSE_UP, LEAST_FRAME, WHOLE_EYE, Framing, View
from irisassets.segmentation.outlining import Outline
from irisassets.segmentation.segmenter import Segmentation, Segmenter, Sizes
from irisassets.segmentation.sizes import estimate_sizes

VOTERS = ("caht", "wahet", "ifpp", "osiris")  # whose results the consensus fuses
RESERVE = "ifpp"  # the least accurate, which is heard only where the others disagree
# How much a segmenter sees, if not the whole eye. CAHT sizes the pupil by the longest dark run in the middle
# of the frame, which must leave out the lashes; IFPP and OSIRIS are spared the brows. WAHET is not cropped:
# its edge filter shrinks with the frame, and in a close-up it is fine enough to prefer the collarette.
FRAMES = {"caht": LEAST_FRAME, "ifpp": CLOSE_UP, "osiris": CLOSE_UP}

Find = Callable[[Grey, Sizes], Segmentation]


def _find_consensus(image: Grey, sizes: Sizes) -> Segmentation:
    return segment(image, "consensus", sizes)


SEGMENTERS: Registry[Segmenter] = Registry(
    "segmenter",
    {
        "caht": caht.SEGMENTER,
        "wahet": wahet.SEGMENTER,
        "ifpp": ifpp.SEGMENTER,
        "osiris": osiris.SEGMENTER,
        "consensus": Segmenter(_find_consensus, consensus.VERSION),
        "learned": learned.SEGMENTER,
    },
)


def segment(image: Grey, name: str, sizes: Sizes | None = None) -> Segmentation:
    """Find the iris with the named segmenter. Where it finds none, the result has a `failure`.

    `sizes` says what to expect, and an eye of another size is still found. Without it the sizes are estimated
    from this one image, which is slower than passing what `estimate_sizes` gives for a few dozen.
    `learned` has no use for them.
    """
    return segment_all(image, [name], sizes)[name]


def segment_all(
    image: Grey, names: Iterable[str], sizes: Sizes | None = None, framing: Framing | None = None
) -> dict[str, Segmentation]:
    """What `segment` gives for each name, with no work done twice. A `framing` says where the eye is known to be."""
    eye = _Eye(image, sizes, framing)
    return {name: eye.segment(name) for name in dict.fromkeys(names)}


def retouched(image: Grey, name: str, sizes: Sizes | None = None, framing: Framing | None = None) -> Grey:
    """The image from which the named segmenter takes its texture. Most take the image as it is."""
    eye = _Eye(image, sizes, framing)
    if retouch := SEGMENTERS[name].retouch:
        with suppress(Failure):
            return eye.retouch(name, retouch) if name in SEGMENTERS.built_in else retouch(eye.image.copy())
    return image


class _Eye:
    """One image, and whatever its segmenters share."""

    def __init__(self, image: Grey, sizes: Sizes | None, framing: Framing | None) -> None:
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.ndim != 2:
            raise InputError("An eye image must be a 2-D array of uint8. Convert it to 8-bit grey.")
        # Every other layout would have the kernels compiled again.
        self.image: Grey = np.require(image, requirements=["C_CONTIGUOUS", "WRITEABLE"])
        self._sizes, self._framing = sizes, framing
        self._seen: dict[str, Segmentation] = {}

    @cached_property
    def _eyes(self) -> list[Outline]:
        return learned.find_eyes(self.image)

    @cached_property
    def framing(self) -> Framing:
        if self._framing:
            return self._framing
        return Framing.of(self.image, self._sizes or estimate_sizes([self.image]), lambda _: self._eyes)

    @cached_property
    def view(self) -> View:
        return View.of(self.image, self.framing, WHOLE_EYE)

    def segment(self, name: str) -> Segmentation:
        segmenter = SEGMENTERS[name]  # which refuses a name that a plug-in shares with one of ours
        if name not in SEGMENTERS.built_in:
            # A plug-in may draw on its image, which the others must not see.
            return _attempt_plug_in(segmenter.find, self.image.copy(), self.framing.sizes)
        if name == "learned":
            return _attempt(lambda: learned.settle(self.image, self._eyes), self.image.shape)
        try:
            return self.view.back(self._in_view(name))
        except Failure as failure:
            return Segmentation.failed(self.image.shape, str(failure))

    def retouch(self, name: str, retouch: Callable[[Grey], Grey]) -> Grey:
        return self.view.retouch(lambda _: self._crop(name).retouch(retouch))

    def _in_view(self, name: str) -> Segmentation:
        if name not in self._seen:
            sharing: dict[str, Find] = {
                "consensus": self._fuse,
                "osiris": lambda *_: self._tracing.with_mask(),
            }
            self._seen[name] = self._run(name, sharing.get(name, SEGMENTERS[name].find))
        return self._seen[name]

    def _run(self, name: str, find: Find) -> Segmentation:
        crop = self._crop(name)
        try:
            return crop.back(_attempt(lambda: find(crop.image, crop.sizes), crop.image.shape))
        except Failure as failure:
            return Segmentation.failed(self.view.image.shape, str(failure))

    def _crop(self, name: str) -> View:
        """The part of `view` that this segmenter sees."""
        return self.view.cropped(FRAMES.get(name, WHOLE_EYE))

    @cached_property
    def _tracing(self) -> osiris.Tracing:
        crop = self._crop("osiris")
        return osiris.trace_boundaries(crop.image, crop.sizes)

    def _fuse(self, image: Grey, sizes: Sizes) -> Segmentation:
        votes = {name: self._vote(name) for name in VOTERS if name != RESERVE}
        if not consensus.are_alike(votes.values()):
            votes[RESERVE] = self._vote(RESERVE)
        # An iris as bright as the painted sclera has no edge to vote for, but a masked picture's width states it.
        if kind_of(self.image) == "masked":
            iris = round(self.view.scale * self.image.shape[1] / HALF_WIDTH)
            sizes = Sizes(sizes.pupil, (iris, iris))
        return consensus.fuse(image, votes, sizes)

    def _vote(self, name: str) -> Segmentation:
        """Only boundaries count, so OSIRIS stops short of its mask."""
        if name == "osiris":
            return self._run(name, lambda *_: self._tracing.boundaries)
        return self._in_view(name)


def _attempt(find: Callable[[], Segmentation], shape: Shape) -> Segmentation:
    try:
        found = find()
        found.check(shape)
    except Failure as failure:
        return Segmentation.failed(shape, str(failure))
    return found


def _attempt_plug_in(
    find: Callable[[Grey, Sizes], Segmentation | Mask], image: Grey, sizes: Sizes
) -> Segmentation:
    """It may give a mask alone. A mask is kept even if there are no boundaries that could be used."""
    try:
        given = find(image, sizes)
    except Failure as failure:
        return Segmentation.failed(image.shape, str(failure))
    found = given if isinstance(given, Segmentation) else Segmentation(None, None, image.shape, given)
    checked, mask = _attempt(lambda: found, image.shape), found.visible
    is_sound = mask is not None and mask.shape == image.shape and mask.dtype == np.bool_
    return replace(checked, visible=mask) if is_sound else checked
