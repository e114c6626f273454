"""The `firmy` command: one module a subcommand, each importing its heavy parts only when run."""
