"""Rows from CSV, TSV and xlsx files, as spreadsheet programs save them."""
