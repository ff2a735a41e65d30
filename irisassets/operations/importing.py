"""Taking in another matcher's scores. Deliveries add up, and each is stored whole or not at all."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.arrays import Floats
from irisassets.engine.parts import write_whole
from irisassets.engine.store import spelled_otherwise
from irisassets.errors import InputError
from irisassets.operations.piles import as_text, find_piles
from irisassets.operations.score_file import MOST_ROWS, read_scores
from irisassets.operations.vendor import Pictures
from irisassets.recognition import EXTRACTORS
from irisassets.render import formats
from irisassets.render.wording import count
from irisassets.segmentation import SEGMENTERS
from irisassets.study import imports
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.study.settings import check_name
from irisassets.study.snapshot import Snapshot
from irisassets.study.systems import TRUTH
from irisassets.tables.rates.imported import Scores

LARGEST = 1e38  # beyond it lie only stand-ins for infinity, such as the largest single-precision number
MOST_NAMED = 8  # suspect values, or lists with gaps


@dataclass(frozen=True, repr=False)
class Tally:
    """All that a matcher has delivered so far. It shows itself as text."""

    matcher: str
    # Its columns: condition, scenario, and the numbers of pairs, failures, genuine_owed and impostors_owed.
    lists: pl.DataFrame
    owed: pl.DataFrame  # enrolled and probe
    remarks: Sequence[str] = ()

    def __repr__(self) -> str:
        scored, failures = self.lists["pairs"].sum(), self.lists["failures"].sum()
        conditions = count(self.lists["condition"].n_unique(), "condition")
        lines = [f"{self.matcher}: {scored:,} pairs under {conditions}."]
        if failures:
            lines.append(f"{failures:,} of them have no score, and count as failures.")
        gaps = self.lists.filter(pl.col("genuine_owed") + pl.col("impostors_owed") > 0)
        for row in gaps.head(MOST_NAMED).iter_rows(named=True):
            lines.append(
                "No rates yet for {condition} in {scenario}: {genuine_owed:,} genuine and {impostors_owed:,} "
                "impostor pairs are owed.".format(**row)
            )
        if len(gaps) > MOST_NAMED:
            lines.append(f"Nor for {len(gaps) - MOST_NAMED:,} more lists.")
        return "\n  ".join([*lines, *self.remarks])


def stored_scores(snapshot: Snapshot, matcher: str) -> Scores:
    """It is an error if the name cannot be a matcher's."""
    require_free(snapshot, matcher, own=snapshot.matchers)
    file = imports.scores_file(snapshot.store, snapshot.name, matcher)
    return Scores.read(file) if file.exists() else Scores()


def require_free(snapshot: Snapshot, name: str, own: Collection[str]) -> None:
    """`own` are the names under which results of this kind are stored already."""
    if check_name(name) not in own and name in {
        *SEGMENTERS,
        *EXTRACTORS,
        TRUTH,
        *snapshot.masks,
        *snapshot.matchers,
    }:
        raise InputError(
            f"The name {name!r} is taken by a segmenter, an extractor or a matcher. Choose another."
        )
    # Some disks ignore case, and there the one would replace the other.
    if other := spelled_otherwise(name, imports.names(snapshot.store, snapshot.name)):
        raise InputError(f"There are results of {other!r} already. Spell it so, or choose another name.")


def store_scores(pictures: Pictures, matcher: str, scores: Scores) -> None:
    if len(scores.rows) > MOST_ROWS:
        raise InputError(
            f"{matcher} would have over {MOST_ROWS:,} scores, which is the limit. Use a smaller grid."
        )
    pictures.keep_sample()
    scores.write(
        imports.scores_file(pictures.run.store, pictures.run.name, matcher), pictures.lists.originals
    )


def import_scores(
    pictures: Pictures,
    matcher: str,
    paths: Sequence[Path],
    similarity: bool,
    failure_scores: Collection[float] = (),
    real_scores: Collection[float] = (),
    replacing: bool = False,
    missing_failed: bool = False,
) -> Tally:
    scores, sign = stored_scores(pictures.run.snapshot, matcher), -1 if similarity else 1
    if scores.similarity not in (None, similarity):
        raise InputError(
            f"The stored scores of {matcher} are {'distances' if similarity else 'similarities'}. If these are another "
            f"matcher's, name it with --matcher. To start anew, use `irisassets remove --matcher {matcher}`."
        )
    # What was said of a value holds for later deliveries too, until the opposite is said.
    failing, real = ({sign * score for score in each} for each in (failure_scores, real_scores))
    codes, vouched = {*scores.failure_scores} - real | failing, {*scores.real_scores} - failing | real
    scores = Scores(scores.rows, similarity, sorted(codes), sorted(vouched))

    new, remarks, by_own_paths = _read(pictures, paths, sign)
    if not replacing and len(changing := new.filter(scores.changed_by(new))):
        raise InputError(
            f"{len(changing):,} pairs have another score of {matcher} already, such as that in "
            f"{paths[changing['source'][0]]}, line {changing['line'][0]}. If this is another matcher, name it with "
            "--matcher. To overwrite the stored scores, pass --replace."
        )
    scores = replace(scores, rows=scores.merged(new, replacing))
    del new
    if not (found := dict(begun_lists(pictures, scores))):
        raise InputError(
            f"There is no score for any pair that is compared in {pictures.run.name}. Fill in the column score of the "
            "pairs.csv that `irisassets export --variants` writes."
        )
    _check_values(found.values(), pictures, scores, sign)
    if runs_backwards(found.values(), pictures):
        word, other = ("lower", "--distance") if similarity else ("higher", "--similarity")
        raise InputError(f"Pairs of the same eye score {word} than the others. Pass {other}.")
    if missing_failed:
        scores = replace(scores, rows=scores.merged(_as_failures(found, pictures)))
        found = dict(begun_lists(pictures, scores))
    store_scores(pictures, matcher, scores)
    return tally(pictures, matcher, found, remarks, by_own_paths)


def begun_lists(pictures: Pictures, scores: Scores) -> Iterator[tuple[tuple[str, str], Floats]]:
    for which in pictures.design.lists:
        if not np.isnan(distances := pictures.lists.scores(scores, *which)).all():
            yield which, distances


def runs_backwards(lists: Collection[Floats], pictures: Pictures) -> bool:
    """A similarity that is taken for a distance would look like a very bad matcher. A poor one must still pass."""
    genuine = pictures.lists.pairs.genuine
    for distances in lists:  # the first that can tell decides, which is the uncompressed one if it is there
        kinds = genuine[scored := np.isfinite(distances)]
        fewest = min(kinds.sum(), (~kinds).sum())
        if fewest >= (10 if np.isnan(distances).any() else 1):  # the first few of a delivery may fall any way
            beyond_chance = 0.5 + min(0.25, fewest**-0.5)
            return bool(evaluation.error_rates(distances[scored], kinds).eer > beyond_chance)
    return False


def tally(
    pictures: Pictures,
    matcher: str,
    found: dict[tuple[str, str], Floats],
    remarks: Sequence[str] = (),
    by_own_paths: bool = False,
) -> Tally:
    genuine, counts, owed = pictures.lists.pairs.genuine, [], []
    for (condition, scenario), distances in found.items():
        gaps = np.isnan(distances)
        sums = (int(each.sum()) for each in (~gaps, np.isinf(distances), gaps & genuine, gaps & ~genuine))
        counts.append((condition, scenario, *sums))
        column = "image_id" if by_own_paths and condition == UNCOMPRESSED else "file"
        owed.append(pictures.pairs(condition, scenario, column).filter(gaps).sort(pl.all()))
    file = pictures.run.store.cache / pictures.run.name / f"owed-by-{matcher}.csv"
    file.unlink(missing_ok=True)
    if len(pairs := pl.concat(owed)):
        write_whole(file, formats.csv(pairs.with_columns(score=None)).encode())
        remarks = [
            *remarks,
            f"{file} lists them. Import their scores too, or if the matcher failed on them, repeat this import with "
            "--missing failed.",
        ]
    names = ["condition", "scenario", "pairs", "failures", "genuine_owed", "impostors_owed"]
    return Tally(matcher, pl.DataFrame(counts, names, orient="row"), pairs, remarks)


def _read(pictures: Pictures, paths: Sequence[Path], sign: int) -> tuple[pl.DataFrame, list[str], bool]:
    """The rows as distances under their pictures' keys, remarks on the others, and whether originals are named."""
    frames, remarks, own_paths = [], [], []

    def find(name: str) -> int | None:
        if (row := pictures.find(name)) is not None and pictures.lists.files["picture"][row] not in name:
            own_paths.append(name)
        return row

    for source, path in enumerate(paths):
        rows, unknown = read_scores(path, find)
        known = rows.filter(pl.col("enrolled") >= 0, pl.col("probe") >= 0)
        if unknown and known.is_empty():
            raise InputError(
                f"No row of {path} names two pictures of {pictures.run.name}: {unknown[0]!r} is neither an exported "
                "file nor one of its images. If those have changed, run `irisassets export --variants` again."
            )
        if unknown:
            remarks.append(
                f"{len(rows) - len(known):,} rows of {path} are left out, since they name pictures that the data set "
                f"does not have, such as {unknown[0]!r}."
            )
        score = (sign * pl.col("score")).fill_null(math.inf)
        frames.append(known.with_columns(score=score, source=pl.lit(source, pl.UInt16)))
    rows = pl.concat(frames)

    given = rows.filter(pl.col("score").is_finite())
    pair = pl.col("enrolled").cast(pl.Int64) * len(pictures.lists.files) + pl.col("probe")
    twice = given.filter(pair.is_duplicated()).unique(
        ["enrolled", "probe", "score"], keep="first", maintain_order=True
    )
    for source, line in twice.filter(~pair.is_first_distinct()).select("source", "line").head(1).iter_rows():
        raise InputError(
            f"{paths[source]}, line {line}: an earlier line gives this pair another score. Keep one."
        )
    keys = pictures.lists.files["key"]
    return (
        rows.with_columns(enrolled=keys[rows["enrolled"]], probe=keys[rows["probe"]]),
        remarks,
        bool(own_paths),
    )


def _check_values(lists: Collection[Floats], pictures: Pictures, scores: Scores, sign: int) -> None:
    """Stop at every value that may be a code for a failure, until the user says what it is."""
    distance = pl.col("score")
    is_impossible = (distance.abs() > LARGEST) | ((distance < 0) & (sign > 0))
    odd = (
        scores.rows.filter(is_impossible, distance.is_not_nan(), distance != math.inf)["score"]
        .unique()
        .sort()
    )
    kind = "distance" if sign > 0 else "similarity"
    suspects = {value: f"it cannot be a {kind}" for value in odd if value not in scores.failure_scores}
    if len(suspects) > MOST_NAMED:
        raise InputError(
            f"{len(suspects):,} different scores are negative, so they are no distances. Pass --similarity."
        )
    for distances in lists:
        for pile in find_piles(distances, pictures.lists.pairs.genuine, [*scores.real_scores, *suspects]):
            suspects[pile.score] = (
                f"{pile.description} score exactly that, which does not fit the other scores"
            )
    if suspects:
        values = [as_text(sign * value) for value in suspects]
        raise InputError(
            "These values may stand for a failure:"
            + "".join(f"\n  {value}: {why}." for value, why in zip(values, suspects.values(), strict=True))
            + f"\nIf they do, pass {' '.join(f'--failure-score {value}' for value in values)}. For one that is a "
            "real score, pass --real-score instead."
        )


def _as_failures(found: dict[tuple[str, str], Floats], pictures: Pictures) -> pl.DataFrame:
    genuine, frames = pictures.lists.pairs.genuine, []
    for which, distances in found.items():
        owed = np.isnan(distances)
        for name, kind in (("genuine", genuine), ("impostor", ~genuine)):
            if kind.any() and owed[kind].all():
                raise InputError(
                    f"Not one {name} pair of {which[0]} has a score in {which[1]}, so they cannot all have failed. "
                    "Import their scores first."
                )
        enrolled, probe = pictures.lists.keys(*which)
        frames.append(
            pl.DataFrame({"enrolled": enrolled[owed], "probe": probe[owed]}).with_columns(score=math.inf)
        )
    return pl.concat(frames)
