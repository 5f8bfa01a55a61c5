"""Choosing a preprocessing pipeline for a classifier from what worked on similar tables."""
