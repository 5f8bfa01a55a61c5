"""The cleaning loop: one implementation for the panel and the command line."""
