"""Clustering pairs into relations."""
