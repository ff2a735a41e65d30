-- Which sizes did each condition achieve?
--
-- images: Number of images.
-- mean_target_bytes: Mean size aimed at. Where basis is bytes, no file is larger.
-- mean_bytes: Mean size achieved.
-- max_bytes: The room that every file fits in: the size asked for in bytes, or else the largest file.
-- share_reached: Share of the files that met their target size. Where it is below 1, go by mean_bytes and not by the ratio.
SELECT
    dataset, condition, codec, kind, first(basis) AS basis, first(ratio) AS ratio,
    first(precompression) AS precompression, first(series) AS series, first(single) AS single,
    count(*) AS images,
    avg(target_bytes) AS mean_target_bytes,
    avg(bytes) AS mean_bytes,
    avg(reached::INT) AS share_reached,
    greatest(max(bytes), max(target_bytes) FILTER (basis = 'bytes')) AS max_bytes
FROM variants
GROUP BY ALL
