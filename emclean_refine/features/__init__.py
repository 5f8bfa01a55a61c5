"""Similarities between values, and the pairing of columns into attributes."""
