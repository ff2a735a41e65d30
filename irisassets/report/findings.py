"""What the data says, for a reader who has not seen the papers. Text between backticks is to be typed."""

import json
from dataclasses import dataclass

import polars as pl

from irisassets.evaluation.significance import TOO_FEW_SUBJECTS
from irisassets.report import captures, recommendation, segmenters, wording
from irisassets.report.results import Results
from irisassets.report.wording import count, listed, percent
from irisassets.tables.mapping import Row

MOST_NAMED = 8
MEASURES = {"eer": "the equal error rate", "e1": "the segmentation error"}


Said = list[
    str | pl.DataFrame
]  # the short answer, then paragraphs and tables; empty if the question does not arise


@dataclass(frozen=True)
class Finding:
    question: str
    answer: str
    details: Said


def findings(results: Results) -> list[Finding]:
    questions = {
        "How well are these eyes recognised?": _accuracy,
        "How small can the images be?": _size,
        "Were the images compressed already?": _history,
        "Does an earlier JPEG compression matter?": _precompression,
        "Which segmenter is best?": segmenters.finding,
        "Does it help to fuse segmenters?": _fusion,
        "Which captures are poor, and do they cause errors?": captures.finding,
        "Is any label suspect?": _labels,
        "Did anything go wrong?": _problems,
    }
    answers = {question: answer(results) for question, answer in questions.items()}
    return [Finding(question, str(said[0]), said[1:]) for question, said in answers.items() if said]


def _accuracy(results: Results) -> Said:
    if (systems := results["systems"]).is_empty():
        if results.store.published("eers", results.name) is None:
            return ["The error rates have not been computed yet."]
        return [
            "There are no error rates.",
            "They take a grid with a segmenter and an extractor, and at least two eyes, one of them with two images.",
        ]
    best = systems.row(0, named=True)
    pairs = (
        f"{best['genuine_pairs']:,} pairs of the same eye and {best['impostor_pairs']:,} of different eyes"
    )
    if best["eer"] == 0:
        sentences = [f"One threshold tells apart all {pairs}. More eyes may well show errors."]
    else:
        sentences = [
            "That is the share of wrong decisions at the threshold where false accepts and false rejections are "
            f"equally common, over {pairs}.",
            "The subjects are too few for an interval."
            if best["ci_low"] is None
            else f"Its 95 % interval is {percent(best['ci_low'])} to {percent(best['ci_high'])}.",
        ]
    if best["frr_at_far_1e3"]:
        sentences.append(
            f"Set to accept one impostor in 1,000, it rejects {percent(best['frr_at_far_1e3'])} of genuine attempts."
        )
    if best["ci_high"] is not None and (close := (systems["ci_low"][1:] <= best["ci_high"]).sum()):
        sentences.append(
            f"Its lead may be chance, since {count(int(close), 'other system')} could be as good."
        )
    name = wording.system(best["segmenter"], best["extractor"])
    subject = f"The best of {len(systems)} systems, {name}," if len(systems) > 1 else f"The system {name}"
    answer = f"{subject} has an equal error rate (EER) of {percent(best['eer'])}."
    if dominance := _dominance(results):
        answer += f" But {dominance}"
        sentences.append(
            "An eye with many images makes very many pairs, so every error rate in this report is mostly that of "
            "the eyes named. Keep about as many images of each eye."
        )
    return [answer, " ".join(sentences)]


def _dominance(results: Results) -> str | None:
    """Which few eyes make most of the genuine pairs, and the best system's EER without them."""
    if (eyes := results["dominant_eyes"].sort(-pl.col("share"), "subject", "eye")).is_empty():
        return None
    names = [
        f"{subject} {eye}".strip() for subject, eye in eyes.select("subject", "eye").head(MOST_NAMED).rows()
    ]
    names += ["others"] * (len(eyes) > MOST_NAMED)
    said = (
        f"{100 * eyes['share'].sum():.1f} % of the genuine pairs come from just {count(len(eyes), 'eye')} "
        f"({listed(names)})."
    )
    for without in results["systems"]["eer_without_dominant_eyes"].head(1).drop_nulls():
        said += f" Without {'it' if len(eyes) == 1 else 'them'}, the EER is {percent(without)}."
    return said


def _size(results: Results) -> Said:
    if isinstance(advice := results.advice, str):
        return ["No size can be recommended.", advice]
    return [
        recommendation.sentence(advice),
        recommendation.options(advice),
        *recommendation.remarks(advice),
        recommendation.about_the_system(advice),
    ]


def _history(results: Results) -> Said:
    history = results["compression_history"]
    if history.is_empty():
        return []
    if (jpegs := history.filter(verdict="jpeg")).is_empty():
        return [
            f"No trace of JPEG was found in {count(len(history), 'image')}.",
            "The test reads headers and pixels. It can miss a very high quality, an image that was resized "
            "afterwards, and other codecs.",
        ]
    common = (
        jpegs.drop_nulls("quality").group_by("quality").len().sort("len", "quality", descending=True).head(3)
    )
    qualities = [f"about {quality} in {count(number, 'image')}" for quality, number in common.iter_rows()]
    return [
        f"Yes: {len(jpegs):,} of {count(len(history), 'image')} had been through JPEG.",
        (f"The quality was {listed(qualities)}. " if qualities else "")
        + "For those, “uncompressed” in this report means “as supplied”, and every compression is a recompression.",
    ]


def _precompression(results: Results) -> Said:
    effects = results["recompression.effects"].filter(
        pl.col("measure").is_in(list(MEASURES)), comparison="recompressed - single"
    )
    if effects.is_empty():
        return []
    qualities = listed(map(str, effects["precompression"].unique().sort()))
    method = (
        f"Images that were first saved as JPEG (quality {qualities}) are compared with images compressed once, at "
        "the same target size. The verdicts allow for pairs that share a person, and for the number of comparisons."
    )
    if (subjects := results["images"]["subject"].n_unique()) <= TOO_FEW_SUBJECTS:
        return [f"With {count(subjects, 'subject')}, no difference can be told from chance.", method]
    real = effects.filter("significant")
    worse, compared = int((real["difference"] > 0).sum()), count(len(effects), "comparison")
    answer = (
        f"Yes, in some cases: of {compared}, it harms in {worse:,} and helps in {len(real) - worse:,}."
        if len(real)
        else f"No effect beyond chance was found in {compared}."
    )
    largest = [
        _effect(
            rows.sort(
                pl.col("significant").fill_null(False),
                pl.col("difference").abs(),
                "condition",
                "segmenter",
                "extractor",
                "scenario",
                "truth",
            ).row(-1, named=True)
        )
        for measure in MEASURES
        if len(rows := effects.filter(pl.col("difference") != 0, measure=measure))
    ]
    if flagged := effects["exceeds_paper_bound"].sum():
        method += f" The bound of Bergmüller et al., which allows for neither, is exceeded by {flagged:,} of the EERs."
    if real.is_empty():
        largest.append("A small effect could still show with more subjects.")
    return [answer, method, " ".join(largest)]


def _effect(row: Row) -> str:
    where = (
        f"{wording.system(row['segmenter'], row['extractor'])}, {row['scenario'] or row['truth']}, "
        f"{wording.codec(row['codec'])} at {row['mean_bytes']:,.0f} bytes after quality {row['precompression']}"
    )
    return (
        f"The largest {'real ' * bool(row['significant'])}change in {MEASURES[row['measure']]} is from "
        f"{percent(row['baseline_value'])} to {percent(row['value'])} ({where})."
    )


def _fusion(results: Results) -> Said:
    better = pl.col("difference") < 0
    unselected = results["segmenters"].filter(role="fusion", selects=False)["segmenter"]
    fusions = (
        results["contrasts"]
        .filter(
            (pl.col("truth") == "ring") | ((pl.col("measure") == "eer") & (pl.col("scenario") == "CCC")),
            ~pl.col("segmenter").is_in(unselected.implode()),
            comparison="fused - single",
        )
        .with_columns(pl.col("significant").fill_null(False))
        .group_by("measure", "segmenter", "extractor")
        .agg(
            value=pl.first("value"),
            best_input=pl.min("baseline_value"),
            better=better.all(),
            shown=(better & pl.col("significant")).all(),
            harmful=(~better & pl.col("significant")).any(),
        )
        .sort(~pl.col("shown"), pl.col("value") - pl.col("best_input"), "segmenter", "extractor")
    )
    if fusions.is_empty():
        return []
    paragraphs = [
        "A fusion combines the boundaries from two segmenters (a+b) or from four (consensus). It helps if it beats "
        "every one of them on the test half of the images."
    ]
    for measure, words in reversed(MEASURES.items()):
        if len(rows := fusions.filter(measure=measure)):
            best = rows.row(0, named=True)
            paragraphs.append(
                f"In {words}, {rows['better'].sum()} of {count(len(rows), 'fusion')} did, "
                f"{rows['shown'].sum() or 'none'} beyond chance. The one that fares best is "
                f"{wording.system(best['segmenter'], best['extractor'])}, at {percent(best['value'])} against "
                f"{percent(best['best_input'])} for its best input."
            )
            if len(harmful := rows.filter("harmful")["segmenter"].unique().sort()):
                paragraphs[-1] += f" Worse than an input there, beyond chance: {listed(harmful)}."
    if shown := [
        words for measure, words in MEASURES.items() if fusions.filter(measure=measure)["shown"].any()
    ]:
        helpful = listed(fusions.filter("shown")["segmenter"].unique().sort())
        answer = f"Yes: {helpful} can lower {' or '.join(shown)}."
    elif fusions["better"].any():
        answer = "Perhaps: some fusions do better, but by no more than chance allows."
    else:
        answer = "No fusion beat its best input."
    return [answer, *paragraphs]


def _labels(results: Results) -> Said:
    if results["systems"].is_empty():
        return []
    suspects = results["suspect_labels"]
    twins, strays = suspects.filter(kind="same person"), suspects.filter(kind="unlike its class")
    if suspects.is_empty():
        return [
            "None looks wrong.",
            "No two subjects match like one person, and no image is unlike all others of its eye.",
        ]
    counts, paragraphs = [], []
    if len(twins):
        pairs = (
            twins.select(pl.concat_list("subject", "other_subject").list.sort())
            .to_series()
            .unique()
            .sort()
            .to_list()
        )
        counts.append(f"{count(len(pairs), 'pair')} of subjects may be one person")
        paragraphs.append(
            "Such pairs count as false accepts, and make every system look worse than it is. Look at their images, and "
            "merge those that are one person in irisassets.toml"
            f"{f' (these are the first {MOST_NAMED})' * (len(pairs) > MOST_NAMED)}: "
            f"`same_person = {json.dumps(pairs[:MOST_NAMED], ensure_ascii=False)}`"
        )
    if len(strays):
        counts.append(f"{count(len(strays), 'image')} matched no other of the same eye")
        paragraphs.append(
            "An image that matches no other of its eye is mislabelled, or too poor to use. "
            "They are listed under Suspect labels."
        )
    return [f"{listed(counts)}.", *paragraphs]


def _problems(results: Results) -> Said:
    kinds = results["problems"].filter(pl.col("kind") != "dominant eye").group_by("kind").len().sort("kind")
    counts, sentences = [], []
    if dominance := _dominance(results):
        counts.append("a few eyes dominate the error rates")
        sentences.append(dominance)
    if len(kinds):
        counts.append(f"{count(int(kinds['len'].sum()), 'file')} had to be skipped or flagged")
        sentences.append(
            f"Files by kind: {listed(f'{number:,} {kind}' for kind, number in kinds.iter_rows())}."
        )
    if len(failures := results.failures):
        counts.append(f"an algorithm gave up on {count(failures['image_id'].n_unique(), 'image')}")
        before = failures.filter("uncompressed")["image_id"].n_unique()
        sentences.append(
            f"Algorithms gave up on {count(before, 'uncompressed image')}. An image without an iris or "
            "a code stays in the error rates, as the worst possible result."
        )
    if not counts:
        return [] if results.doubt else ["No file was left out, and no algorithm gave up on an image."]
    return [f"Yes: {listed(counts)}.", " ".join([*sentences, "The reasons are under Problems and failures."])]
