"""Recipes: the kept steps of a job as a file, and their replay on other data."""
