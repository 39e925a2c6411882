"""Stories, in three steps: find each page's bursts, score the pairs of bursts, and merge them."""
