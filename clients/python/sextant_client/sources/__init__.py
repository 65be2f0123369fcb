"""The sources that tables can be imported from, other than a live engine."""
