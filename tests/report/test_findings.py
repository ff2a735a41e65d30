import tomllib

import pytest

from irisassets.report.findings import findings


def about(found, word):
    (finding,) = (finding for finding in findings(found) if word in finding.question)
    return " ".join([finding.answer, *(text for text in finding.details if isinstance(text, str))])


def test_the_best_system_is_named_with_its_interval(found, plant):
    best = "segmenter = 'ifpp' AND extractor = 'qsw'"
    plant(
        "eers",
        f"SELECT * REPLACE (if({best}, 0.0123, 0.2) AS eer, if({best}, 0.004, 0.1) AS ci_low, "
        f"if({best}, 0.025, 0.3) AS ci_high) FROM before",
    )
    said = about(found, "recognised")
    assert "ifpp with qsw, has an equal error rate (EER) of 1.23 %" in said
    assert "0.40 % to 2.50 %" in said and "chance" not in said


def test_fifteen_subjects_are_not_said_to_prove_a_size(found):
    said = about(found, "small")
    assert "cannot rule out" in said and "at most 0.1 % of impostors" in said
    assert "no bound can be under 18.2 percentage points" in said  # 1 - 0.05 ** (1 / 15)


def test_sources_that_were_jpegs_are_counted(found, plant):
    plant(
        "compression_history",
        "SELECT * REPLACE (if(image_id < '003', 'jpeg', verdict) AS verdict, 75 AS quality) FROM before",
    )
    assert "12 of 90 images had been through JPEG. The quality was about 75" in about(found, "already")


@pytest.mark.parametrize(("real", "answer"), [("false", "No effect"), ("true", "harms in 2 and helps in 0")])
def test_precompression_is_judged_by_the_corrected_verdict_alone(found, plant, real, answer):
    chosen = "condition = 'jpg/grey/40/q75' AND segmenter = 'caht' AND extractor = 'lg'"
    plant(
        "contrasts",
        f"SELECT * REPLACE (coalesce({chosen}, false) AND {real} AS significant, 0.1 AS difference, "
        "true AS exceeds_paper_bound) FROM before",
    )
    assert answer in about(found, "earlier JPEG")


@pytest.mark.parametrize(
    ("difference", "significant", "answer"),
    [
        ("-0.01", "segmenter = 'caht+wahet'", "Yes: caht+wahet can lower"),
        ("-0.01", "segmenter = 'caht+wahet' AND baseline_segmenter = 'wahet'", "Perhaps"),
        ("if(baseline_segmenter IN ('caht', 'ifpp', 'osiris'), 0.01, -0.01)", "true", "No fusion"),
    ],
)
def test_a_fusion_helps_only_if_it_beats_every_input(found, plant, difference, significant, answer):
    plant(
        "contrasts",
        f"SELECT * REPLACE ({difference} AS difference, {significant} AS significant) FROM before",
    )
    assert about(found, "fuse").startswith(answer)


def test_twin_subjects_come_with_a_setting_to_paste(found, plant):
    plant(
        "suspect_labels",
        """FROM before WHERE false UNION ALL SELECT 'eyes', 'same person', 'a"b', '007', 'x', 'y', 0.1""",
    )
    assert tomllib.loads(about(found, "label").split("`")[1]) == {"same_person": [["007", 'a"b']]}
