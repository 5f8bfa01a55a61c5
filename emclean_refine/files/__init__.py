"""Tables and labels from files or DataFrames, checked and turned into text."""
