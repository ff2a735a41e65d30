"""One data set at one moment: its settings, and the content hashes of its source files."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from irisassets import datasets, fusion, quality
from irisassets.arrays import Grey
from irisassets.catalog.recipes import IMAGE, LABELS, TRUTH, Recipe, digest, mask_folder
from irisassets.catalog.settings import Settings
from irisassets.catalog.sources import SourceFile
from irisassets.catalog.store import Store
from irisassets.catalog.table import Block, Table
from irisassets.compression import CODECS, HISTORY_VERSION
from irisassets.datasets import rings
from irisassets.errors import Failure, InputError
from irisassets.recognition import EXTRACTORS
from irisassets.registry import Registry
from irisassets.segmentation import SEGMENTERS, Sizes, estimate_sizes

SIZE_SAMPLE = 40  # images from which the sizes of pupils and irises are estimated


class Study:
    """A run takes one study at its start, so all its tables describe the same files."""

    def __init__(self, store: Store, settings: Settings, name: str, download: bool = False) -> None:
        self.store = store
        self.name = name
        self.dataset = dataset = settings.dataset(name)
        self.grid = settings.grid(dataset.grid)
        self.survey = datasets.survey(
            dataset.images, dataset.ground_truth, dataset.manifest, dataset.subjects, dataset.same_person
        )
        self.images = {image.image_id: image for image in self.survey.images}
        self.usable_metrics, self.metrics_note = quality.usable(self.grid.metrics, download=download)
        self._blocks: dict[Table, list[Block]] = {}
        self._keys: dict[frozenset[str], dict[str, str]] = {}
        self._set_keys: dict[tuple[frozenset[str], str | None], str] = {}

        self.files: dict[str, dict[str, list[Path]]] = {
            IMAGE.key: {name: [image.path] for name, image in self.images.items()},
            TRUTH.key: {
                name: [path for path in (image.mask, *(image.points or ())) if path]
                for name, image in self.images.items()
                if image.mask or image.points
            },
        }
        for segmenter, folder in dataset.mask_folders.items():
            paired = datasets.pair_masks(self.survey.images, folder)
            self.files[mask_folder(segmenter).key] = {name: [path] for name, path in paired.items()}

    @cached_property
    def paths(self) -> list[Path]:
        return [path for files in self.files.values() for paths in files.values() for path in paths]

    @cached_property
    def opened(self) -> dict[Path, SourceFile]:
        """Content is hashed on every run: times and sizes of files can lie."""
        with ThreadPoolExecutor(4) as threads:
            return dict(zip(self.paths, threads.map(SourceFile.hashed, self.paths), strict=True))

    @cached_property
    def hashes(self) -> dict[str, dict[str, object]]:
        """For each source and image, what stands for its content."""
        hashes: dict[str, dict[str, object]] = {
            source: {name: [self.opened[path].sha256 for path in paths] for name, paths in files.items()}
            for source, files in self.files.items()
        }
        hashes[LABELS.key] = {
            name: (image.subject, image.eye, image.sample, image.split) for name, image in self.images.items()
        }
        return hashes

    def blocks(self, table: Table) -> list[Block]:
        """The rows that a table should have."""
        if table not in self._blocks:
            self._blocks[table] = list(table.plan(self))
        return self._blocks[table]

    def keys(self, sources: frozenset[str]) -> dict[str, str]:
        """For each image, one hash of these sources."""
        if sources not in self._keys:
            hashes = [self.hashes[source] for source in sorted(sources)]
            self._keys[sources] = {name: digest(*(of.get(name) for of in hashes)) for name in self.images}
        return self._keys[sources]

    def whole(self, recipe: Recipe, split: str | None = None) -> str:
        """The key of a result that depends on all images, or on all of one half."""
        group = (recipe.sources | LABELS.sources, split)
        if group not in self._set_keys:
            keys = self.keys(group[0])
            self._set_keys[group] = digest([(name, keys[name]) for name in self.named(split)])
        return digest(recipe, self._set_keys[group])

    def named(self, split: str | None = None) -> list[str]:
        return [name for name, image in self.images.items() if split in (None, image.split)]

    @cached_property
    def sizes(self) -> Sizes:
        pupil, iris = self.dataset.pupil_diameters, self.dataset.iris_diameters
        if pupil and iris:
            return Sizes(pupil, iris)
        estimated = estimate_sizes(self.sample(SIZE_SAMPLE))
        return Sizes(pupil or estimated.pupil, iris or estimated.iris)

    def sample(self, count: int) -> list[Grey]:
        """Up to this many images, spread over the set. It is an error if not one can be read."""
        step = max(1, len(self.images) // count)
        spread = (image.path for start in range(step) for image in self.survey.images[start::step])
        if not (images := list(islice(_readable(spread), count))):
            raise InputError(
                f"None of the {len(self.images):,} image files in {self.dataset.images} can be read. "
                "Check that they were copied whole, or pass another folder."
            )
        return images

    @cached_property
    def methods(self) -> str:
        """Stands for the grid, and for the version of every algorithm and table."""
        grid = self.grid
        families: list[tuple[Registry[Any], list[str]]] = [
            (CODECS, grid.codecs),
            (quality.METRICS, grid.metrics),
            (SEGMENTERS, grid.segmenters),
            (EXTRACTORS, grid.extractors),
        ]
        return digest(
            grid,
            [[family[name].version for name in (*family.built_in, *used)] for family, used in families],
            [declared["version"] for declared in self.store.declarations().values()],
            (datasets.READER_VERSION, rings.VERSION, HISTORY_VERSION, fusion.VERSION),
        )

    @cached_property
    def snapshot(self) -> str:
        """Tables that were published under different snapshots must not be joined."""
        return digest(self.whole(Recipe("everything", frozenset(self.hashes))), self.sizes, self.methods)


def _readable(paths: Iterable[Path]) -> Iterator[Grey]:
    for path in paths:
        with suppress(Failure):
            yield datasets.read_image(SourceFile.hashed(path).content())
