"""Everything that knows how OpenRefine behaves."""
