-- How does each image's segmentation error rank among its ratios? A step of the per-image correlations.
--
-- ranks: For each ratio, in a fixed order, how many errors are lower less how many are higher. That is the rank, averaged over ties, centred and doubled.
-- sizes: A hash of each rank's condition.
-- varies: The errors are not all equal.
WITH listed AS (
    SELECT
        dataset, image_id, codec, first(basis) AS basis, first(precompression) AS precompression, series,
        segmenter, truth, list(e1) AS errors, list(hash(condition)) AS sizes
    FROM segmentation_errors
    WHERE codec <> 'none' AND kind = 'whole'
    GROUP BY ALL
),
sorted AS (
    SELECT *, list_grade_up(sizes) AS places, list_sort(errors) AS rising, list_reverse(rising) AS falling FROM listed
)
SELECT
    * EXCLUDE (errors, sizes, places, rising, falling),
    [(list_position(rising, e) - list_position(falling, e))::DOUBLE FOR e IN list_select(errors, places)] AS ranks,
    list_select(sizes, places) AS sizes,
    rising[1] < falling[1] AS varies
FROM sorted
