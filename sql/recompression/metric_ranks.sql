-- How does each image's quality rank among its ratios? A step of the per-image correlations.
-- Saturated values rank above all others.
--
-- ranks: For each ratio, in a fixed order, how many values are lower less how many are higher. Empty if one is undefined.
-- sizes: A hash of each rank's condition.
-- varies: The values are all defined, and not all equal.
SELECT * REPLACE (list_select(ranks, list_grade_up(sizes)[:len(ranks)]) AS ranks, list_sort(sizes) AS sizes)
FROM (
-- include _metric_ranks.sql
)
