-- Table 5 of Bergmüller et al.: does one image's error against the mask before compression follow that against the
-- visible iris? (SRCC_I)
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
