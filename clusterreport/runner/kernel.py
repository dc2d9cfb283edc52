"""A private Jupyter kernel on the running interpreter, with no kernelspec to register."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from clusterreport.bundle.interrupts import uninterrupted

_LONGEST_SOCKET_FOLDER = 60  # a socket's whole path may have about 100 bytes
_COMMAND = [
    sys.executable,
    "-P",
    "-m",
    "ipykernel",  # ipykernel_launcher would drop the working folder even from PYTHONPATH
    "-f",
    "{connection_file}",
    "--HistoryManager.enabled=False",
    "--InteractiveShellApp.ignore_cwd=True",
    "--IPKernelApp.log_level=ERROR",  # so that a warning, as about TCP, is never taken for a cause of death
]


class _Client(AsyncKernelClient):
    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Wait until outputs get through. The stock handshake then idles for a further 0.2 s."""
        while not await self.iopub_channel.msg_ready():
            if not await self.is_alive():
                raise RuntimeError("Kernel died")
            super().kernel_info()
            await asyncio.sleep(0.02)

    @run_sync
    async def kernel_info(self) -> str:
        """papermill asks outside an event loop, which jupyter-client 7 needs even to send."""
        return super().kernel_info()

    def start_channels(self, *args: Any, **kwargs: Any) -> None:
        super().start_channels(stdin=False, hb=False, control=False)


class _Manager(AsyncKernelManager):
    """Hands papermill the client that is already connected."""

    connected: _Client | None = None

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=_COMMAND, language="python", display_name="clusterreport")

    def client(self, **kwargs: Any) -> Any:
        if self.connected is None:
            self.connected = _Client(parent=self, **self.get_connection_info(session=True))
        return self.connected


class Kernel:
    """Starts on demand and can start again after `stop`. Leaving the `with` block leaves no process."""

    def __init__(self, folder: Path | None = None) -> None:
        self._working_folder = folder
        self._manager: _Manager | None = None
        self._private = Path()

    def start(self, *preload: str) -> _Manager:
        """Launch the kernel unless it runs, and let it import `preload` while the caller goes on."""
        if self._manager is not None and self._process(self._manager).poll() is None:
            return self._manager
        self.stop()
        # On Windows zmq adds a thread to the default event loop, which works, and warns that it does.
        warnings.filterwarnings("ignore", "Proactor event loop does not implement", RuntimeWarning)
        uses_ipc = sys.platform != "win32"  # runs that start together would race for TCP ports
        too_long = uses_ipc and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_SOCKET_FOLDER
        with uninterrupted():
            self._private = Path(tempfile.mkdtemp(prefix="cr-", dir="/tmp" if too_long else None))
            address = {"transport": "ipc", "ip": str(self._private / "s")} if uses_ipc else {}
            manager = _Manager(connection_file=str(self._private / "kernel.json"), **address)
            with (self._private / "log").open("wb") as log:
                run_sync(manager.start_kernel)(
                    env=self._environment(), cwd=self._working_folder, stdout=subprocess.DEVNULL, stderr=log
                )
            self._manager = manager
        # The kernel can import what its parent can, though nothing there may shadow an installed package.
        paths = [os.path.abspath(path) for path in sys.path]
        self._send(f"import sys\nsys.path += [path for path in {paths!r} if path not in sys.path]")
        # Libraries and figures are many objects and little garbage. Looking for it took a fifth of a report.
        self._send("import gc\ngc.set_threshold(1_000_000)")
        self._send("".join(f"import {module}\n" for module in preload) + "gc.freeze()")
        return manager

    def forget(self) -> None:
        """Clear the notebook's variables and free their memory, while the caller goes on."""
        self._send("%reset -f\nimport gc\ngc.collect()")

    @run_sync
    async def _send(self, code: str) -> None:
        """In an event loop, which jupyter-client 7 needs even to send."""
        assert self._manager is not None
        self._manager.client().execute(code, silent=True, stop_on_error=False)

    def last_words(self) -> str:
        """The last line that the process wrote to its own stderr."""
        return (self._private / "log").read_text(errors="replace").strip().rpartition("\n")[2]

    def stop(self) -> None:
        """Kill the kernel and whatever it started. It has nothing to save, and a polite shutdown is slow."""
        with uninterrupted():
            manager, self._manager = self._manager, None
            if manager is None:
                return
            process = self._process(manager)
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            manager.client().context.destroy(linger=0)
            manager.context.destroy(linger=0)
            shutil.rmtree(self._private, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _environment(self) -> dict[str, str]:
        return os.environ | {
            "IPYTHONDIR": str(self._private / "ipython"),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # its warning would be taken for a cause of death
        }

    @staticmethod
    def _process(manager: Any) -> subprocess.Popen:
        return manager.provisioner.process
