"""A run's life: its phases, resuming, outages and progress."""
