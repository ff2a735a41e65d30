-- Which data sets have tables from different states of their inputs? That happens when only some assets
-- are materialised, and after `prune` drops images. All views but the tables' own leave such a data set out
-- until its next run.
SELECT dataset
FROM published
GROUP BY dataset
HAVING count(DISTINCT snapshot) > 1 OR bool_or(snapshot = 'incomplete')
