-- How does the false non-match rate fall as the poorest captures are discarded? The steps of each measure's curve,
-- for each system on the uncompressed images. A pair is as poor as the poorer of its two images.
--
-- discarded: The share of genuine pairs left out, up to one half.
-- fnmr: False non-match rate of the rest, at the one threshold. It holds until the next step.
-- images_discarded: The share of images left out.
-- capture_limit: The poorest value that is kept; for dilation, its distance from the ideal of 45. Null while images without a value are kept.
SELECT
    dataset, measure, segmenter, extractor,
    unnest(curve_discarded) AS discarded, unnest(curve_fnmr) AS fnmr,
    unnest(curve_images) AS images_discarded, unnest(curve_limit) AS capture_limit,
    partial_area
FROM stored.discards
