-- Which masks are far wrong, although the segmenter did not give up?
--
-- They have an IoU of under two thirds with the true ring. Without ground truth, they are compared with the segmenter's
-- mask of the uncompressed image. That is also done where the ground truth seems to be another image's.
SELECT
    dataset, image_id, condition, segmenter, truth,
    true_positives / nullif(true_positives + false_positives + false_negatives, 0) AS iou
FROM in_step.segmentation_errors
JOIN in_step.segmenters USING (dataset, segmenter)
WHERE failure IS NULL AND role <> 'fusion' AND iou < 2 / 3 AND true_positives + false_negatives > 0 AND truth = CASE
    WHEN (dataset, image_id) IN (SELECT (dataset, image_id) FROM mispaired_truth) THEN 'relative'
    WHEN (dataset, image_id) IN (SELECT (dataset, image_id) FROM in_step.ground_truth WHERE failure IS NULL) THEN 'ring'
    ELSE 'relative'
END
ORDER BY ALL
