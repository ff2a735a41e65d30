-- At which bases was the segmentation error measured under the paper's codecs? The key of Tables 1 to 5.
SELECT DISTINCT dataset, basis FROM segmentation_errors WHERE codec IN ('jpg', 'j2k', 'jxr') AND kind = 'whole'
