"""The learned models: their features, their use and their training."""
