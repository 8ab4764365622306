"""Spreadsheets as a `Source`: `cells` reads a file, `table` finds its header, `source` its tags."""
