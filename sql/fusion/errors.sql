-- How far is each single and fused segmenter from the true ring, on the uncompressed test half?
-- For a supplied mask, this scores the ring fitted to it. The leaderboard scores the mask itself.
--
-- e1_pct: Mean share of wrong pixels.
-- e2_pct: Mean of the false positive and false negative rates.
-- outliers: Number of images with E1 over 10 %.
-- images: Number of test images with ground truth. A mask folder may cover fewer than the others.
-- failures: Number of those in which no ring was found. They count as empty masks, or as the mask supplied.
SELECT
    dataset, segmenter,
    100 * avg(e1) AS e1_pct,
    100 * avg(e2) AS e2_pct,
    count(*) FILTER (e1 > 0.1) AS outliers,
    count(*) AS images,
    count(failure) AS failures
FROM segmentation_errors
JOIN images USING (dataset, image_id)
WHERE condition = 'none' AND truth = 'ring' AND split = 'test'
GROUP BY ALL
ORDER BY ALL
