-- At which values of basis was the segmentation error measured under the paper's codecs? A step of Tables 1 to 5.
SELECT DISTINCT dataset, basis FROM segmentation_errors WHERE codec IN ('jpg', 'j2k', 'jxr') AND kind = 'whole'
