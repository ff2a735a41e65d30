-- How does each image's segmentation error rank among its ratios? A step of the per-image correlations.
--
-- ranks: For each ratio, in a fixed order, how many errors are lower less how many are higher. That is the rank, averaged over ties, centred and doubled.
WITH series AS (
    SELECT
        dataset, image_id, codec, basis, precompression, segmenter, truth,
        list_select(list(e1), list_grade_up(list(hash(condition)))) AS errors
    FROM segmentation_errors
    WHERE codec <> 'none'
    GROUP BY ALL
)
SELECT
    * EXCLUDE (errors, rising, falling),
    [(list_position(rising, e) - list_position(falling, e))::DOUBLE FOR e IN errors] AS ranks
FROM (SELECT *, list_sort(errors) AS rising, list_reverse(rising) AS falling FROM series)
