-- Which files were skipped or are suspect, and why?
--
-- kind: skipped, unusable truth, unusable mask, or identical. Identical images stay in the study.
SELECT dataset, path, reason, 'skipped' AS kind FROM skipped_files
UNION ALL
SELECT dataset, image_id, 'ground truth: ' || failure, 'unusable truth' FROM ground_truth WHERE failure IS NOT NULL
UNION ALL
SELECT dataset, image_id, segmenter || ': ' || failure, 'unusable mask'
FROM masks
WHERE condition = 'none' AND (failure = 'mask is not in the folder' OR failure LIKE 'mask cannot be used%')
UNION ALL
SELECT dataset, image_id, 'identical to ' || min(image_id) OVER twins, 'identical'
FROM images
WINDOW twins AS (PARTITION BY dataset, sha256)
QUALIFY image_id <> min(image_id) OVER twins
ORDER BY ALL
