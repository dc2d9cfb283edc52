"""The script that a kernel process runs: ipykernel, without what slows its start and its cells."""

import gc
import os
import sys

if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # loading libraries makes many objects and no garbage
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    # The kernel can import what its parent can, though nothing there may shadow an installed package.
    sys.path += [path for path in os.environ["CLUSTERREPORT_PATH"].split(os.pathsep) if path not in sys.path]

    from ipykernel.iostream import OutStream
    from ipykernel.kernelapp import launch_new_instance

    class Stream(OutStream):
        """Each cell flushes several times, and waits for another thread even if nothing was written."""

        is_written = False

        def write(self, string: str) -> int | None:  # type: ignore[override]
            count = super().write(string)
            self.is_written = True
            return count

        def flush(self) -> None:
            if self.is_written:
                self.is_written = False
                super().flush()

    launch_new_instance(outstream_class="__main__.Stream")
