"""Scores from other people's matchers, as `import-scores` leaves them in the catalog.

They hold for the files and pairs that were exported. Those are named in a tag, which stands in the exported
folders' names and in the stored files', so that scores are never taken for those of other images.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from irisassets.catalog.recipes import digest, recipe
from irisassets.catalog.sources import SourceFile
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block
from irisassets.evaluation import IMPOSTOR_CAP
from irisassets.tables import variants


def folder_name(study: Study, condition: str) -> str:
    """Such as `jpg_grey_30-3fa9c1d2`."""
    tag = study.whole(recipe(variants.recipe_for(condition), study.grid.impostors, IMPOSTOR_CAP))
    return f"{condition.replace('/', '_')}-{tag[:8]}"


def file(study: Study, matcher: str, condition: str, scenario: str) -> Path:
    return study.store.imports / study.name / matcher / scenario / f"{folder_name(study, condition)}.parquet"


def matchers(study: Study) -> list[str]:
    return sorted(folder.name for folder in (study.store.imports / study.name).glob("*/"))


def blocks(study: Study, version: int, pairs: int) -> Iterator[Block]:
    for (matcher, scenario), files in _current(study).items():
        keys = {name: digest(path.name, SourceFile.hashed(path).sha256) for name, path in files.items()}
        yield Block(keys, {(matcher, matcher, scenario): digest("scores", version)}, pairs, files.__getitem__)


def notes(study: Study) -> Iterator[str]:
    current = {path for files in _current(study).values() for path in files.values()}
    for matcher in matchers(study):
        stored = list((study.store.imports / study.name / matcher).rglob("*.parquet"))
        renewed = {(path.parent, path.name.rsplit("-", 1)[0]) for path in current}
        if any((path.parent, path.name.rsplit("-", 1)[0]) not in renewed for path in stored):
            yield (
                f"Scores of {matcher} are left out, since the images, labels, grid or codecs of {study.name} have "
                "changed since their export. Export the variants and import the scores again."
            )


def _current(study: Study) -> dict[tuple[str, str], dict[str, Path]]:
    """For each matcher and scenario, the file of each condition."""
    found: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for matcher in matchers(study):
        for condition in study.grid.recognised:
            for scenario in ("CCC", "CUC"):
                if (path := file(study, matcher, condition, scenario)).exists():
                    found[matcher, scenario][condition] = path
    return found
