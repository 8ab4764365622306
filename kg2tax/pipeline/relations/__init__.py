"""The stages of `relations`, around the clustering in `discovery`."""
