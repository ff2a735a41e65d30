-- Which segmenter is best? Within a split, all are judged on the same uncompressed images.
-- Rates are fractions, and each image counts alike.
--
-- place: 1 for the greatest IoU in the split; the lower EER breaks a tie.
-- images: Number of the split's images that have ground truth.
-- subjects: Number of people in those images.
-- failures: Number of those without boundaries. They count as empty masks, or as the mask supplied.
-- truth: What iou, f1, precision, recall, e1 and e2 are measured against: visible, or ring if the ground truth has no masks.
-- iou: Intersection over union of the mask and the truth.
-- f1: F1, or the Dice coefficient.
-- precision: Share of the mask that is iris.
-- recall: Share of the iris that is in the mask.
-- e1: Share of the image's pixels that are wrong.
-- e2: Mean of the false positive and false negative rates.
-- ring_iou: IoU of the ring between the boundaries and the true ring, so that eyelids do not count.
-- pupil_error, limbus_error: Mean distance from the true boundary, in pixels, without the failures.
-- extractor: The extractor behind eer. Of those that most segmenters in the split have, daugman comes first and then lg.
-- eer: Equal error rate on all of the split's images, with or without ground truth.
-- iou_low, f1_low, precision_low, recall_low, e1_low, e2_low, eer_low: Lower end of the 95 % interval, over subjects.
-- iou_high, f1_high, precision_high, recall_high, e1_high, e2_high, eer_high: Upper end of that interval.
-- pupil_error_low, limbus_error_low: Lower end of the 95 % interval, over subjects.
-- pupil_error_high, limbus_error_high: Upper end of that interval.
WITH chosen_truths AS (
    SELECT dataset, split, CASE WHEN bool_or(truth = 'visible') THEN 'visible' ELSE 'ring' END AS truth
    FROM standings
    WHERE truth IS NOT NULL
    GROUP BY dataset, split
),
chosen_extractors AS (
    SELECT dataset, split, extractor
    FROM standings
    WHERE measure = 'eer'
    GROUP BY dataset, split, extractor
    QUALIFY row_number() OVER (
        PARTITION BY dataset, split ORDER BY count(*) DESC, extractor = 'daugman' DESC, extractor = 'lg' DESC, extractor
    ) = 1
),
of_masks AS (
    SELECT
        dataset, split, segmenter, images, subjects, failures, truth,
        max(value) FILTER (measure = 'iou') AS iou,
        max(ci_low) FILTER (measure = 'iou') AS iou_low,
        max(ci_high) FILTER (measure = 'iou') AS iou_high,
        max(value) FILTER (measure = 'f1') AS f1,
        max(ci_low) FILTER (measure = 'f1') AS f1_low,
        max(ci_high) FILTER (measure = 'f1') AS f1_high,
        max(value) FILTER (measure = 'precision') AS precision,
        max(ci_low) FILTER (measure = 'precision') AS precision_low,
        max(ci_high) FILTER (measure = 'precision') AS precision_high,
        max(value) FILTER (measure = 'recall') AS recall,
        max(ci_low) FILTER (measure = 'recall') AS recall_low,
        max(ci_high) FILTER (measure = 'recall') AS recall_high,
        max(value) FILTER (measure = 'e1') AS e1,
        max(ci_low) FILTER (measure = 'e1') AS e1_low,
        max(ci_high) FILTER (measure = 'e1') AS e1_high,
        max(value) FILTER (measure = 'e2') AS e2,
        max(ci_low) FILTER (measure = 'e2') AS e2_low,
        max(ci_high) FILTER (measure = 'e2') AS e2_high
    FROM standings
    JOIN chosen_truths USING (dataset, split, truth)
    GROUP BY ALL
),
of_rings AS (
    SELECT
        dataset, split, segmenter,
        max(value) FILTER (measure = 'iou') AS ring_iou,
        max(value) FILTER (measure = 'pupil_error') AS pupil_error,
        max(ci_low) FILTER (measure = 'pupil_error') AS pupil_error_low,
        max(ci_high) FILTER (measure = 'pupil_error') AS pupil_error_high,
        max(value) FILTER (measure = 'limbus_error') AS limbus_error,
        max(ci_low) FILTER (measure = 'limbus_error') AS limbus_error_low,
        max(ci_high) FILTER (measure = 'limbus_error') AS limbus_error_high
    FROM standings
    WHERE truth = 'ring'
    GROUP BY ALL
),
of_codes AS (
    SELECT
        dataset, split, segmenter, extractor, value AS eer, ci_low AS eer_low, ci_high AS eer_high,
        genuine_pairs, impostor_pairs
    FROM standings
    JOIN chosen_extractors USING (dataset, split, extractor)
)
SELECT
    dataset, split,
    rank() OVER (PARTITION BY dataset, split ORDER BY iou DESC NULLS LAST, eer NULLS LAST) AS place,
    segmenter, coalesce(images, 0) AS images, left_out,
    * EXCLUDE (dataset, split, segmenter, images, left_out)
FROM (SELECT DISTINCT dataset, split, segmenter, left_out FROM standings)
LEFT JOIN of_masks USING (dataset, split, segmenter)
LEFT JOIN of_rings USING (dataset, split, segmenter)
LEFT JOIN of_codes USING (dataset, split, segmenter)
ORDER BY dataset, split, place, segmenter
