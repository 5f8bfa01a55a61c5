"""Repairs: rules built from a few primitives, each of which has its GREL and its Python."""
