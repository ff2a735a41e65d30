-- How does the mean segmentation error change with the ratio? (Figures 9 and 10 of Bergmüller et al.)
--
-- mean_e1: Mean share of wrong pixels, which the paper calls mser.
-- mean_e2: Mean of the false positive and false negative rates.
-- failures: Number of images in which the segmenter found no iris. They count as empty masks.
WITH means AS (
    SELECT
        dataset, condition, segmenter, truth,
        -- Rounded, so that the order of summation cannot break a tie between equal sets of files.
        round(avg(e1), 10) AS mean_e1,
        round(avg(e2), 10) AS mean_e2,
        count(*) AS images,
        count(failure) AS failures
    FROM segmentation_errors
    WHERE kind = 'whole'
    GROUP BY ALL
)
SELECT
    dataset, condition, codec, basis, ratio, precompression, series, segmenter, truth,
    mean_e1, mean_e2, means.images, failures, mean_bytes, share_reached
FROM means
JOIN conditions USING (dataset, condition)
