-- How does each image's quality rank among its ratios? A step of the per-image correlations.
-- Saturated values rank above all others.
--
-- ranks: For each ratio, in a fixed order, how many values are lower less how many are higher. Null if one is undefined.
WITH series AS (
    SELECT
        dataset, image_id, codec, basis, precompression, metric,
        list_select(list(if(saturated, 'infinity', value)), list_grade_up(list(hash(condition)))) AS qualities,
        count(value) = count(*) AS defined
    FROM metrics
    WHERE codec <> 'none'
    GROUP BY ALL
)
SELECT
    * EXCLUDE (qualities, defined, rising, falling),
    if(defined, [(list_position(rising, q) - list_position(falling, q))::DOUBLE FOR q IN qualities], NULL) AS ranks
FROM (SELECT *, list_sort(qualities) AS rising, list_reverse(rising) AS falling FROM series)
