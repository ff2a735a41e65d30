"""A first look into every file of a data set, so that `add` can say at once what will not be used."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from irisassets import datasets
from irisassets.catalog.study import Study
from irisassets.errors import Failure


@dataclass
class Findings:
    unreadable: set[str] = field(default_factory=set)
    masks: int = 0
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # paths, by cause


def inspect(study: Study) -> Findings:
    def faults(image: datasets.Labelled) -> tuple[str | None, str | None]:
        """Of the image, and of its mask."""
        try:
            height, width = datasets.read_image(opened[image.path].content()).shape
        except Failure as failure:
            return str(failure), None
        try:
            if image.mask:
                opened[image.mask].mask((height, width))
        except Failure as failure:
            return None, str(failure)
        return None, None

    found, opened, images = Findings(), study.opened, study.survey.images
    for file in study.survey.skipped:
        found.problems[f"skipped: {file.reason}"].append(file.path)
    seen = set()
    with ThreadPoolExecutor(4) as threads:
        for image, (image_fault, mask_fault) in zip(images, threads.map(faults, images), strict=True):
            if image_fault:
                found.unreadable.add(image.image_id)
                found.problems[f"skipped: {image_fault}"].append(image.image_id)
                continue
            if mask_fault:
                found.problems[f"skipped: {mask_fault}"].append(str(image.mask))
            found.masks += bool(image.mask and not mask_fault)
            if opened[image.path].sha256 in seen:
                found.problems["kept: identical to another image"].append(image.image_id)
            seen.add(opened[image.path].sha256)
    return found
