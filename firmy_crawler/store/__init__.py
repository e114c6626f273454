"""The database of runs, their queues and records, and the user's decisions. It is SQLite or PostgreSQL."""
