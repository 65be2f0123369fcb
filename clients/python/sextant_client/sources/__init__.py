"""What tables can be imported from, besides a live engine."""
