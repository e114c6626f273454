"""The `firmy` command. Each subcommand imports what it needs when it runs, so that `firmy --help` starts quickly."""
