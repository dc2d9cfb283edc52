"""The script that a kernel process runs: ipykernel, without what slows its start."""

import gc
import os
import sys

if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # loading libraries makes many objects and no garbage
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    # The kernel can import what its parent can, though nothing there may shadow an installed package.
    sys.path += [path for path in os.environ["CLUSTERREPORT_PATH"].split(os.pathsep) if path not in sys.path]

    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance()
