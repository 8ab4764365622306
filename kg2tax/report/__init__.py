"""Results for people to read: a text tree, and self-contained HTML pages."""
