-- How well is the error E2 predicted on the test half, compared with always answering the training half's median?
-- The median is the constant with the least absolute error.
--
-- mean_absolute_error: Mean distance between predicted and true E2.
-- accuracy_pct: Share of candidates correctly placed above or below E2 = 0.1.
-- recall_pct: Share of those above it, the failures, that were spotted.
-- constant_mean_absolute_error, constant_accuracy_pct, constant_recall_pct: The same for the constant.
-- candidates: Number of test candidates with a prediction and a true error.
-- failures: Number of those with E2 over 0.1.
WITH known AS (
    SELECT dataset, split, e2, predicted_e2
    FROM quality_features
    JOIN predictions USING (dataset, image_id, candidate)
    JOIN images USING (dataset, image_id)
    WHERE e2 IS NOT NULL AND predicted_e2 IS NOT NULL
),
constants AS (
    SELECT dataset, median(e2) AS constant FROM known WHERE split = 'train' GROUP BY ALL
)
SELECT
    dataset,
    avg(abs(predicted_e2 - e2)) AS mean_absolute_error,
    avg(abs(constant - e2)) AS constant_mean_absolute_error,
    100 * avg(((predicted_e2 > 0.1) = (e2 > 0.1))::INT) AS accuracy_pct,
    100 * avg(((constant > 0.1) = (e2 > 0.1))::INT) AS constant_accuracy_pct,
    100 * avg((predicted_e2 > 0.1)::INT) FILTER (e2 > 0.1) AS recall_pct,
    100 * avg((constant > 0.1)::INT) FILTER (e2 > 0.1) AS constant_recall_pct,
    count(*) AS candidates,
    count(*) FILTER (e2 > 0.1) AS failures
FROM known
JOIN constants USING (dataset)
WHERE split = 'test'
GROUP BY ALL
ORDER BY ALL
