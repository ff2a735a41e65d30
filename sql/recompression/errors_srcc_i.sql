-- Does one image's relative error follow its absolute error across ratios? (SRCC_I)
--
-- truth: What the absolute error is measured against: visible or ring.
-- srcc: Mean over the images of Spearman's rank correlation, with average ranks for ties.
-- median: Median of those correlations.
-- ci_low: Lower end of the mean's 95 % interval, taking images as independent, as the paper does.
-- ci_high: Upper end of that interval.
-- images: Number of images that have a correlation.
-- left_out: Number of images that have none, because a series is constant.
WITH per_image AS (
    -- The ranks are centred, so their cosine is their correlation.
    SELECT
        a.dataset, a.codec, a.basis, a.precompression, a.segmenter, a.truth,
        nullif(list_cosine_similarity(a.ranks, r.ranks), 'nan') AS srcc
    FROM recompression.error_ranks AS a
    JOIN recompression.error_ranks AS r
        ON (a.dataset, a.image_id, a.codec, a.basis, a.segmenter) = (r.dataset, r.image_id, r.codec, r.basis, r.segmenter)
        AND a.precompression IS NOT DISTINCT FROM r.precompression
    WHERE a.truth <> 'relative' AND r.truth = 'relative'
),
averaged AS (
    SELECT
        dataset, codec, basis, precompression, segmenter, truth,
        avg(srcc) AS mean, median(srcc) AS median, 1.96 * stddev_samp(srcc) / sqrt(count(srcc)) AS margin,
        count(srcc) AS images, count(*) - count(srcc) AS left_out
    FROM per_image
    GROUP BY ALL
)
SELECT
    a.dataset, a.codec, a.basis, a.precompression, segmenter, truth,
    mean AS srcc, median, mean - margin AS ci_low, mean + margin AS ci_high,
    images, left_out, ratios, mean_bytes, share_reached
FROM averaged AS a
JOIN recompression.series AS s
    ON (a.dataset, a.codec, a.basis) = (s.dataset, s.codec, s.basis)
    AND a.precompression IS NOT DISTINCT FROM s.precompression
