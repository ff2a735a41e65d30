-- How does each image's segmentation error rank among its ratios? A step of the per-image correlations.
--
-- error_rank: Rank of E1 within the image's series, averaged over ties.
-- ratios: Number of ratios or sizes in the series.
SELECT
    dataset, image_id, condition, codec, basis, precompression, segmenter, truth,
    (rank() OVER by_error + count(*) OVER by_error) / 2 AS error_rank,
    count(*) OVER (by_error ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS ratios
FROM segmentation_errors
WHERE codec <> 'none'
WINDOW by_error AS (PARTITION BY dataset, codec, basis, precompression, segmenter, truth, image_id ORDER BY e1)
