"""A run's sites as a durable queue, and the processes that work on it."""
