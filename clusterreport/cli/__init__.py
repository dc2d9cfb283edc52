"""The command line. It imports a library only once a command needs it."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from clusterreport.bundle.interrupts import interruptible
from clusterreport.cli.parser import parse
from clusterreport.errors import InputError
from clusterreport.terminal import tell

DONE, FAILED, BAD_INPUT = 0, 1, 2


def main() -> int:
    """The program."""
    # Idle BLAS threads would spin for a while after each use, in this process and in those that it starts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Loading libraries makes many objects and no garbage, and at exit there is no need to look for any.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    return run_command(sys.argv[1:])


def run_command(words: Sequence[str]) -> int:
    """Run one command and return the exit status."""
    try:
        with interruptible():
            arguments = parse(words)
            from clusterreport.cli import commands

            succeeded = getattr(commands, arguments.pop("command"))(**arguments)
            sys.stdout.flush()
        return DONE if succeeded else FAILED
    except InputError as error:
        tell(f"Error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("Interrupted.")
    except BrokenPipeError:  # as after `| head`; keep Python's last flush from failing too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from clusterreport.runner.failure import explain

        tell(f"Error: {explain(error)}")
    return FAILED
