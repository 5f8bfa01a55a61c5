"""Engines: matchers seen as black boxes."""
