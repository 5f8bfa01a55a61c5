"""Which attribute to clean next, and why."""
