-- How does each image's quality rank among its ratios? A step of the per-image correlations.
-- Saturated values rank above all others.
--
-- ranks: For each ratio, in a fixed order, how many values are lower less how many are higher. Empty if one is undefined.
-- sizes: A hash of each rank's condition.
-- varies: The values are all defined, and not all equal.
WITH listed AS (
    SELECT
        dataset, image_id, codec, first(basis) AS basis, first(precompression) AS precompression, series, metric,
        list(CASE WHEN saturated THEN 'infinity' ELSE value END) AS qualities,
        list(hash(condition)) AS sizes,
        count(value) = count(*) AS defined
    FROM metrics
    WHERE codec <> 'none' AND kind = 'whole'
    GROUP BY ALL
),
sorted AS (
    SELECT
        *, list_grade_up(sizes) AS places, list_sort(qualities) AS rising, list_reverse(rising) AS falling,
        -- Not null: one null list makes DuckDB 2.0 refuse the cosines of all the others.
        list_select(qualities, CASE WHEN defined THEN places ELSE [] END) AS ranked
    FROM listed
)
SELECT
    * EXCLUDE (qualities, sizes, defined, places, rising, falling, ranked),
    [(list_position(rising, q) - list_position(falling, q))::DOUBLE FOR q IN ranked] AS ranks,
    list_select(sizes, places) AS sizes,
    defined AND rising[1] < falling[1] AS varies
FROM sorted
