"""One function for each command, with the type of its result."""
