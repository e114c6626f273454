"""The sites that the models learn from, and what their labels say."""
