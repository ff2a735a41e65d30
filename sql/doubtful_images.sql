-- Which uncompressed images is the consensus segmenter least sure of? The worst come first.
SELECT dataset, image_id, subject, eye, confidence, failure
FROM masks
JOIN images USING (dataset, image_id)
WHERE condition = 'none' AND segmenter = 'consensus'
ORDER BY confidence NULLS FIRST, dataset, image_id
