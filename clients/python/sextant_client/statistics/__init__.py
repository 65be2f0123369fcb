"""Makes the statistics that are pushed: from numbers, from rows, or from counts and a sample."""
