"""E-mail addresses that pages show to visitors but hide from robots."""
