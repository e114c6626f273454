"""A run on several cores or machines."""
