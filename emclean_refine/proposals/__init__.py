"""What is wrong with each attribute, and the repairs that are shown to help."""
