"""Stored and simulated results as pages and figures."""
