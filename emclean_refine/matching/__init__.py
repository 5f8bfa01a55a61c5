"""Whole tables: block, score, assign and cluster, with labels or without."""
