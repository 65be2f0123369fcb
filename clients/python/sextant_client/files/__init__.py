"""Reads users' Parquet and CSV files, by the rules that the program `sextant` reads them by."""
