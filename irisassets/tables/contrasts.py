"""Differences between two settings on the same images, and whether they are real."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.arrays import Floats
from irisassets.catalog.conditions import UNCOMPRESSED, parse
from irisassets.catalog.recipes import recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_dataset
from irisassets.catalog.work import Work
from irisassets.segmentation.segmenting import VOTERS
from irisassets.tables import columns, eers, images, segmentation_errors
from irisassets.tables.roster import Roster
from irisassets.tables.segmentations import KEPT

VERSION = 1


@dataclass(frozen=True)
class Setting:
    measure: str
    split: str
    condition: str
    segmenter: str
    extractor: str | None = None
    scenario: str | None = None
    truth: str | None = None


@dataclass(frozen=True)
class Result:
    value: float
    subjects: int
    replicates: Floats | None = None
    pairs: int | None = None  # that the paper's bound counts


def plan(study: Study) -> Iterator[Block]:
    blocks = study.blocks(eers.TABLE) + study.blocks(segmentation_errors.TABLE)
    inputs = [(block.items, block.cells) for block in blocks]
    cells = sum(len(block.items) * len(block.cells) for block in study.blocks(eers.TABLE))
    return per_dataset(study, study.whole(recipe("contrasts", VERSION, inputs)), rows=1 + 4 * cells)


def compute(work: Work) -> Iterator[Row]:
    roster = Roster.of(work)
    results = dict(_error_rates(work)) | dict(_segmentation_errors(work, roster))
    families = defaultdict(list)
    for setting in sorted(results, key=repr):
        for comparison, baseline in _baselines(setting):
            if baseline in results:
                families[comparison, setting.measure, results[setting].subjects].append((setting, baseline))

    for (comparison, _, subjects), members in families.items():
        sides = [(results[setting], results[baseline]) for setting, baseline in members]
        verdicts = _verdicts(sides, subjects)
        for (setting, baseline), (ours, theirs), verdict in zip(members, sides, verdicts, strict=True):
            yield {
                "comparison": comparison,
                **asdict(setting),
                "baseline_condition": baseline.condition,
                "baseline_segmenter": baseline.segmenter,
                "value": ours.value,
                "baseline_value": theirs.value,
                "difference": ours.value - theirs.value,
                "family_size": len(members),
                **verdict,
                **_paper_bound(ours, theirs),
            }


def _baselines(setting: Setting) -> Iterator[tuple[str, Setting]]:
    condition = parse(setting.condition)
    if setting.split == "test":
        fused = VOTERS if setting.segmenter == "consensus" else ()
        for name in fused or setting.segmenter.replace("&", "+").split("+"):
            if name != setting.segmenter and setting.condition == UNCOMPRESSED:
                yield "fused - single", replace(setting, segmenter=name)
        return
    if setting.condition == UNCOMPRESSED or setting.segmenter.endswith(KEPT):
        return
    if condition.precompression is not None:
        yield (
            "recompressed - single",
            replace(setting, condition=str(replace(condition, precompression=None))),
        )
    if setting.scenario == "CUC":
        yield "CUC - CCC", replace(setting, scenario="CCC")
    original = replace(setting, condition=UNCOMPRESSED, scenario=setting.scenario and "CCC")
    yield "compressed - uncompressed", original


def _error_rates(work: Work) -> Iterator[tuple[Setting, Result]]:
    key = ("split", "condition", "segmenter", "extractor", "scenario")
    rows = work.scan("eers").select(
        *key, "eer", "frr_at_far0", "genuine_pairs", "impostor_pairs", "subjects", "replicates"
    )
    for *setting, eer, frr, genuine, impostor, people, replicates in rows.collect().iter_rows(buffer_size=64):
        yield (
            Setting("eer", *setting),
            Result(eer, people, np.array(replicates, np.float32), genuine + impostor),
        )
        # One pair decides this rate, and a bootstrap of an extreme is not to be trusted.
        yield Setting("frr_at_far0", *setting), Result(frr, people, pairs=genuine)


def _segmentation_errors(work: Work, roster: Roster) -> Iterator[tuple[Setting, Result]]:
    for split, conditions in (("all", None), ("test", [UNCOMPRESSED])):
        subject, subjects = roster.subjects(split)
        image = pl.col("image_id").cast(pl.Enum(roster.names)).to_physical()
        cells = (
            work.scan("segmentation_errors", conditions)
            .filter(pl.col("image_id").is_in(roster.names.filter(roster.within(split)).to_list()))
            .group_by("condition", "segmenter", "truth")
            .agg(image.sort(), pl.col("e1").sort_by(image))  # in one order, so that sums are repeatable
            .collect()
        )
        for condition, segmenter, truth, positions, values in cells.iter_rows(buffer_size=16):
            counts = evaluation.subject_counts(subjects)
            replicates = evaluation.mean_replicates(np.array(values), subject[positions], counts)
            result = Result(float(np.mean(values)), len(set(subject[positions])), replicates)
            yield Setting("e1", split, condition, segmenter, truth=truth), result


def _verdicts(sides: list[tuple[Result, Result]], subjects: int) -> list[Row]:
    paired = [
        a.replicates - b.replicates for a, b in sides if a.replicates is not None and b.replicates is not None
    ]
    if not paired:
        return [{}] * len(sides)
    judged = evaluation.contrasts(np.array([a.value - b.value for a, b in sides]), np.array(paired), subjects)
    verdicts = {"ci_low": judged.low, "ci_high": judged.high, "p_adjusted": judged.p_adjusted}
    return pl.DataFrame(verdicts | {"significant": judged.significant}, nan_to_null=True).to_dicts()


def _paper_bound(ours: Result, theirs: Result) -> Row:
    if ours.pairs is None:
        return {}
    bound = evaluation.significance_bound(max(ours.value, theirs.value), ours.pairs)
    return {"paper_bound": bound, "exceeds_paper_bound": abs(ours.value - theirs.value) >= bound > 0}


TABLE = Table(
    name="contrasts",
    description="One row for each setting and its baseline: their difference, its paired interval and a verdict.",
    stage="answers",
    version=VERSION,
    reads=(images.TABLE, segmentation_errors.TABLE, eers.TABLE),
    columns=columns.DATASET
    | {
        "comparison": Column(
            pl.String, "recompressed - single, compressed - uncompressed, CUC - CCC, or fused - single."
        ),
        "measure": Column(pl.String, "e1, eer or frr_at_far0."),
        "split": Column(pl.String, "test for fusion, which is judged uncompressed, and otherwise all."),
    }
    | columns.CONDITION
    | columns.SEGMENTER
    | {
        "extractor": Column(pl.String, "Feature extractor; null for e1.", True),
        "scenario": Column(pl.String, "CCC, CUC or GT; null for e1.", True),
        "truth": Column(pl.String, "What e1 is measured against; null for error rates.", True),
        "baseline_condition": Column(pl.String, "The baseline's condition."),
        "baseline_segmenter": Column(pl.String, "The baseline's segmenter."),
        "value": Column(pl.Float64, "The measure in this setting."),
        "baseline_value": Column(pl.Float64, "The measure in the baseline."),
        "difference": Column(pl.Float64, "value - baseline_value. Positive is worse."),
        "ci_low": Column(
            pl.Float64, "Lower end of its 95 % interval, from a paired bootstrap over subjects.", True
        ),
        "ci_high": Column(pl.Float64, "Upper end of that interval. Both are null for frr_at_far0.", True),
        "p_adjusted": Column(pl.Float64, "The p-value, corrected by max-t for the whole family.", True),
        "significant": Column(
            pl.Boolean, "The difference is real at the 5 % level, after that correction.", True
        ),
        "family_size": Column(
            pl.Int64, "Number of contrasts with this comparison, measure and number of subjects."
        ),
        "paper_bound": Column(
            pl.Float64, "The difference that Bergmüller et al. require at the 1 % level.", True
        ),
        "exceeds_paper_bound": Column(
            pl.Boolean, "It is exceeded. That bound takes pairs as independent.", True
        ),
    },
    key=(
        "comparison",
        "measure",
        "condition",
        "segmenter",
        "extractor",
        "scenario",
        "truth",
        "baseline_segmenter",
    ),
    item="dataset",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("comparison", "measure").agg(
        contrasts=pl.len(),
        significant=pl.sum("significant"),
        beyond_paper_bound=pl.sum("exceeds_paper_bound"),
    ),
)
