"""How each table is computed from the tables before it. One file, and one line here, is one table."""

from irisassets.tables import (
    codes,
    compression_history,
    eers,
    fused_masks,
    ground_truth,
    images,
    masks,
    metrics,
    predictions,
    predictor,
    quality_features,
    scores,
    segmentation_errors,
    skipped_files,
    variants,
)

TABLES = (  # each after those that it reads
    images.TABLE,
    skipped_files.TABLE,
    ground_truth.TABLE,
    compression_history.TABLE,
    variants.TABLE,
    metrics.TABLE,
    masks.TABLE,
    quality_features.TABLE,
    predictor.TABLE,
    predictions.TABLE,
    fused_masks.TABLE,
    segmentation_errors.TABLE,
    codes.TABLE,
    scores.TABLE,
    eers.TABLE,
)
