"""The `robustge` command. Each subcommand is a module with a `run`, imported only when it is called."""

from robustge.cli.entry import main

__all__ = ["main"]
