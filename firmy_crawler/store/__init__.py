"""The database that joins a run's phases."""
