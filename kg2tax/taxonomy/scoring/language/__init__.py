"""Names as words, and what English words mean."""
