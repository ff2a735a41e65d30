-- The body of metric_ranks. Its lists are in the order in which the rows were read, since sorting them is slow.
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
    SELECT *, list_sort(qualities) AS rising, list_reverse(rising) AS falling FROM listed
)
SELECT
    * EXCLUDE (qualities, sizes, defined, rising, falling),
    -- Not null: one null list makes DuckDB 2.0 refuse the cosines of all the others.
    [(list_position(rising, q) - list_position(falling, q))::DOUBLE FOR q IN qualities IF defined] AS ranks,
    sizes,
    defined AND rising[1] < falling[1] AS varies
FROM sorted
