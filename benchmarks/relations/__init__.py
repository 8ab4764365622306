"""The quality and cost of relation discovery."""
