"""`python -m firmy_crawler` is the `firmy` command."""

from .cli.main import main

main()
