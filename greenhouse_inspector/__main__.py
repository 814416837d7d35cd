"""Lets `python -m greenhouse_inspector` run the command."""

from greenhouse_inspector.cli.main import main

main()
