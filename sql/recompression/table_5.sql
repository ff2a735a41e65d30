-- Table 5: SRCC_I of the relative with the absolute (visible) segmentation error.
WITH correlations AS (
    SELECT * EXCLUDE (truth, median, ci_low, ci_high, left_out) FROM recompression.errors_srcc_i WHERE truth = 'visible'
),
layout AS (
    SELECT dataset, basis, segmenter, codec, [major, minor] AS place
    FROM recompression.bases
    CROSS JOIN unnest(['wahet', 'caht']) WITH ORDINALITY AS _segmenters(segmenter, major)
    CROSS JOIN unnest(['jpg', 'j2k', 'jxr']) WITH ORDINALITY AS _codecs(codec, minor)
)
-- include _pivot.sql
