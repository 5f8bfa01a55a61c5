"""Frozen values, Protocols and errors: what every other layer shares."""
