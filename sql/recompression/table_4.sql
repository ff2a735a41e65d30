-- Table 4: SRCC_A of the relative with the absolute (visible) segmentation error.
--
-- single: The correlation under single compression.
-- rec_70, rec_75, rec_80, rec_100: The correlation after JPEG pre-compression at this quality.
WITH cells AS (
    FROM recompression.errors_srcc_a WHERE truth = 'visible'
)
SELECT
    dataset, basis, segmenter, codec,
    max(srcc) FILTER (precompression IS NULL) AS single,
    max(srcc) FILTER (precompression = 70) AS rec_70,
    max(srcc) FILTER (precompression = 75) AS rec_75,
    max(srcc) FILTER (precompression = 80) AS rec_80,
    max(srcc) FILTER (precompression = 100) AS rec_100,
    min(images) AS images,
    avg(mean_bytes) AS mean_bytes,
    avg(share_reached) AS share_reached
FROM recompression.bases
CROSS JOIN unnest(['wahet', 'caht']) AS _segmenters(segmenter)
CROSS JOIN unnest(['jpg', 'j2k', 'jxr']) WITH ORDINALITY AS _codecs(codec, place)
LEFT JOIN cells USING (dataset, basis, segmenter, codec)
GROUP BY dataset, basis, segmenter, codec, place
ORDER BY dataset, basis, segmenter DESC, place
