"""Run a subcommand, and turn whatever stops it into one line and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from robustge._core.messages import Message
from robustge.cli.arguments import as_flag, parse
from robustge.cli.console import say

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every locale has γ and β
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        say("robustge: interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes both streams again at exit, and would complain.
        for stream in sys.stdout, sys.stderr:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return PIPE_CLOSED


def _run(argv: Sequence[str] | None) -> int:
    args = parse(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"robustge: warning: {message}")
            import_module(f"robustge.cli.{args.command}").run(args)
    except BrokenPipeError:
        raise
    except (ValueError, OSError, ImportError, MemoryError, FloatingPointError) as error:
        say(f"robustge: error: {Message.of(error).worded(as_flag)}")
        return FAILED
    return 0
