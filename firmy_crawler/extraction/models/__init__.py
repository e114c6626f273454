"""Uses the trained models: loads their weights, and applies them."""
