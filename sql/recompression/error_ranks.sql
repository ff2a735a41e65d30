-- How does each image's segmentation error rank among its ratios? A step of the per-image correlations.
--
-- ranks: For each ratio, in a fixed order, how many errors are lower less how many are higher. That is the rank, averaged over ties, centred and doubled.
-- sizes: A hash of each rank's condition.
-- varies: The errors are not all equal.
SELECT * REPLACE (list_select(ranks, list_grade_up(sizes)) AS ranks, list_sort(sizes) AS sizes)
FROM (
-- include _error_ranks.sql
)
