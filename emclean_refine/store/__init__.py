"""A job on disk: one SQLite file in the job folder."""
