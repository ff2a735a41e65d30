import duckdb
import polars as pl
import pytest

from irisassets.database.views import views
from irisassets.report.advice import Advice, rounded_up


def advice_for(tolerance=0.01, subjects=400, far_change=0.0, **codecs):
    """From each codec's rise and upper bound at targets of 8,000, 4,000 and 2,000 bytes, missed by 10."""
    budgets = pl.DataFrame(
        {"dataset": "d", "segmenter": "s", "extractor": "x", "far": 0.001, "scenario": "CUC", "codec": codec}
        | {
            "condition": f"{codec} {size}",
            "mean_target_bytes": size,
            "mean_bytes": size + 10,
            "share_reached": 1.0,
        }
        | {
            "rise": rise,
            "upper_bound": bound,
            "far_change": far_change * (size == 2000),
            "subjects": subjects,
        }
        for codec, rows in codecs.items()
        for size, (rise, bound) in zip((8000, 4000, 2000), rows, strict=True)
    ).with_columns(
        needed_tolerance=pl.col("upper_bound").cum_max().over("codec"),
        worst_rise=pl.col("rise").cum_max().over("codec"),
        worst_rise_with_kept_boundaries=0.0,
    )
    with duckdb.connect() as connection:
        connection.execute("SET VARIABLE tolerance = ?", [tolerance])
        sizes = connection.sql(next(view.query for view in views() if view.name == "advice")).pl()
    return Advice("s", "x", False, 0.01, 0.001, tolerance, budgets, sizes)


SAFE, UNSURE, BAD = (0.0, 0.008), (0.005, 0.0231), (0.05, 0.09)


def test_the_achieved_size_is_named_and_a_lucky_small_one_is_not():
    (sentence,) = advice_for(jpg=[SAFE, BAD, SAFE], j2k=[SAFE, SAFE, BAD]).verdict("CUC")
    assert sentence.endswith("JPEG 2000 at 4,010 bytes and JPEG at 8,010 bytes.")


def test_with_no_safe_size_the_tolerance_that_is_named_gives_one():
    codecs = {"jpg": [UNSURE, UNSURE, BAD], "avif": [BAD, BAD, BAD]}
    said = " ".join(advice_for(**codecs).verdict("CUC"))
    assert "no tested size is shown" in said and "AVIF" not in said
    assert "supports is 2.4 percentage points, for JPEG at 4,010 bytes" in said
    assert advice_for(0.024, **codecs).sizes["mean_bytes"].drop_nulls().to_list() == [4010]


def test_a_codec_without_a_safe_size_is_named_beside_those_with_one():
    said = " ".join(advice_for(jpg=[SAFE, SAFE, SAFE], webp=[UNSURE, BAD, BAD]).verdict("CUC"))
    assert "JPEG at 2,010 bytes. For WebP none does" in said


@pytest.mark.parametrize(("change", "warned"), [(0.0005, False), (0.03, True)])
def test_a_size_that_lets_impostors_in_comes_with_a_warning(change, warned):
    said = " ".join(advice_for(far_change=change, jpg=[SAFE, SAFE, SAFE]).verdict("CUC"))
    assert (
        "false accepts: with JPEG at 2,010 bytes (CUC) they rise by 3 percentage points" in said
    ) == warned


def test_too_few_subjects_are_named_as_the_cause():
    # The rule of three: no event among n subjects leaves a rate of about 3 / n.
    assert "under 5.9 percentage points" in advice_for(subjects=50, jpg=[BAD] * 3).caveat
    assert "at least 299 subjects" in advice_for(subjects=298, jpg=[BAD] * 3).caveat
    assert advice_for(subjects=299, jpg=[BAD] * 3).caveat is None


def test_a_bound_is_never_rounded_down():
    assert [rounded_up(bound) for bound in (0.023, 0.0231, 0.023 + 1e-15)] == [0.023, 0.024, 0.024]
