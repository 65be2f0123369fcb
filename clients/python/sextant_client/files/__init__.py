"""Reads users' Parquet and CSV files by the same rules as the program `sextant`."""
