"""Inducing, clustering, scoring and auditing a taxonomy."""
