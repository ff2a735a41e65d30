-- Does the mean relative error (against the mask before compression) follow the mean absolute error (against the
-- ground truth)? (SRCC_A)
-- The relative means are over all images, also where only some have ground truth.
--
-- truth: What the absolute error is measured against: visible or ring.
-- srcc: Spearman's rank correlation, with average ranks for ties. Null where a series is constant.
-- ratios: Number of ratios or sizes in the series.
WITH ranked AS (
    SELECT *, (rank() OVER by_error + count(*) OVER by_error) / 2 AS error_rank
    FROM recompression.error_series
    WHERE codec <> 'none'
    WINDOW by_error AS (PARTITION BY dataset, codec, series, segmenter, truth ORDER BY mean_e1)
)
SELECT
    a.dataset, a.codec, a.basis, a.precompression, a.series, a.segmenter, a.truth,
    nullif(corr(a.error_rank, r.error_rank), 'nan') AS srcc,
    count(*) AS ratios,
    min(a.images) AS images,
    avg(a.mean_bytes) AS mean_bytes,
    avg(a.share_reached) AS share_reached
FROM ranked AS a
JOIN ranked AS r USING (dataset, condition, segmenter)
WHERE a.truth <> 'relative' AND r.truth = 'relative'
GROUP BY ALL
