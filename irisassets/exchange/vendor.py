"""Letting another matcher score a data set: its files and pairs go out, and its scores come back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from irisassets import evaluation
from irisassets.catalog.conditions import UNCOMPRESSED, parse
from irisassets.catalog.parts import scan, write_parquet
from irisassets.catalog.run import Run
from irisassets.catalog.settings import check_name
from irisassets.catalog.study import Study
from irisassets.compression import CODECS
from irisassets.errors import InputError
from irisassets.exchange.score_file import read_scores
from irisassets.recognition import EXTRACTORS
from irisassets.segmentation import SEGMENTERS
from irisassets.tables import images, imported, variants
from irisassets.tables.roster import Roster
from irisassets.tables.segmentations import TRUTH

PAIR = ["enrolled", "probe"]


@dataclass(frozen=True)
class Tally:
    conditions: int
    pairs: int
    failures: int  # pairs without a score
    ignored: int  # scores of pairs that are not in the list


def export_variants(study: Study, folder: Path) -> tuple[int, int]:
    """Write `variants/` and `pairs.csv`. Gives the numbers of files and of pairs."""
    run, roster = Run(study), _roster(study)
    files = 0
    for condition, image, content in _contents(run):
        path = folder / _path(study, condition).format(image)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        files += 1
    lists = _lists(study)
    with (folder / "pairs.csv").open("wb") as file:
        for number, sides in enumerate(lists):
            paths = {
                column: pl.format(_path(study, side), column)
                for column, side in zip(PAIR, sides, strict=True)
            }
            listed = roster.named_pairs.select(**paths, score=pl.lit(None, pl.Float64))
            listed.write_csv(file, include_header=not number)
    return files, len(lists) * len(roster.named_pairs)


def import_scores(study: Study, matcher: str, path: Path, similarity: bool) -> Tally:
    """Store the scores of each list that the file touches, in place of any earlier ones. All or nothing."""
    if check_name(matcher) in {*SEGMENTERS, *EXTRACTORS, TRUTH, *study.dataset.mask_folders}:
        raise InputError(f"The name {matcher!r} is taken. Give the matcher another with --matcher.")
    roster = _roster(study)
    exported = {
        _path(study, condition).format(image): (condition, image)
        for condition in study.grid.recognised
        for image in roster.names
    }
    scores, given = {}, read_scores(path, exported, similarity)
    ignored = 0
    for sides, rows in given.items():
        if sides not in _lists(study):
            ignored += len(rows)
            continue
        scores[sides] = roster.named_pairs.join(rows, on=PAIR, how="left", maintain_order="left")
        ignored += len(rows.join(roster.named_pairs, on=PAIR, how="anti"))
    if not any(rows["score"].count() for rows in scores.values()):
        raise InputError(f"{path} has no score for any pair in pairs.csv. Fill in its column score.")
    _check_direction(scores, path, similarity)

    for (enrolled, condition), rows in scores.items():
        file = imported.file(study, matcher, condition, "CCC" if enrolled == condition else "CUC")
        write_parquet(file, [rows.select(*PAIR, "score").drop_nulls()])
    return Tally(
        conditions=len({condition for _, condition in scores}),
        pairs=sum(map(len, scores.values())),
        failures=sum(rows["score"].null_count() for rows in scores.values()),
        ignored=ignored,
    )


def _roster(study: Study) -> Roster:
    run = Run(study)
    run.require(images.TABLE, variants.TABLE)
    return Roster.from_images(run.scan(images.TABLE), study.grid.impostors)


def _lists(study: Study) -> list[tuple[str, str]]:
    """The conditions of the enrolled image and of the probe: scenarios CCC and CUC."""
    conditions = study.grid.recognised
    return list(dict.fromkeys((side, probe) for probe in conditions for side in (probe, UNCOMPRESSED)))


def _path(study: Study, condition: str) -> str:
    """With {} for the image."""
    extension = "png" if condition == UNCOMPRESSED else CODECS[parse(condition).codec].extension
    return f"variants/{imported.folder_name(study, condition)}/{{}}.{extension}"


def _contents(run: Run) -> Iterator[tuple[str, str, bytes]]:
    """A part at a time, since a large grid's files do not fit in memory."""
    for part in run.parts(images.TABLE):
        yield from scan([part.path]).select(pl.lit(UNCOMPRESSED), "image_id", "png").collect().iter_rows()
    for part in run.parts(variants.TABLE):
        wanted = scan([part.path]).filter(pl.col("condition").is_in(run.study.grid.recognised))
        yield from wanted.select("condition", "image_id", "bitstream").drop_nulls().collect().iter_rows()


def _check_direction(scores: dict[tuple[str, str], pl.DataFrame], path: Path, similarity: bool) -> None:
    """The wrong flag would give error rates that look like those of a very bad matcher."""
    scored = [
        rows for rows in (rows.drop_nulls() for rows in scores.values()) if rows["genuine"].n_unique() == 2
    ]
    eers = (
        evaluation.error_rates(rows["score"].to_numpy(), rows["genuine"].to_numpy()).eer for rows in scored
    )
    if scored and all(eer > 0.5 for eer in eers):
        word, other = ("lower", "--distance") if similarity else ("higher", "--similarity")
        raise InputError(f"In {path}, pairs of the same eye score {word} than the others. Pass {other}.")
