"""The command line. It imports a library only once a command needs it."""

import os
import sys
from collections.abc import Sequence

from clusterreport.bundle.signals import interruptible
from clusterreport.cli.parser import parse
from clusterreport.cli.terminal import tell
from clusterreport.errors import InputError

DONE, FAILED, BAD_INPUT = 0, 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status."""
    try:
        with interruptible():
            arguments = parse(sys.argv[1:] if argv is None else argv)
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
        from clusterreport.publish.failure import explain

        tell(f"Error: {explain(error)}")
    return FAILED
