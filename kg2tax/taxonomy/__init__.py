"""What both methods share: co-occurrence, clusters and metrics. And the published method."""
