"""A LanguageTool server on this machine, which can't outlive its caller."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from stoicgen.errors import GrammarError, UsageError

START_SECONDS = 60
OTHER_WAY = "or name a running server with --grammar-server URL"


@contextmanager
def local_server() -> Iterator[str]:
    """Its address. The first use downloads LanguageTool."""
    from language_tool_python.download_lt import LocalLanguageTool
    from language_tool_python.exceptions import LanguageToolError

    if shutil.which("java") is None:
        raise UsageError(f"grammar checking needs Java 17 or later; install it, {OTHER_WAY}")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    try:
        tool = LocalLanguageTool.from_version_name()
        tool.download()
        command = tool.get_server_cmd(port)
    except (LanguageToolError, OSError, SystemError, subprocess.CalledProcessError) as error:
        raise GrammarError(f"can't set up LanguageTool ({str(error)[:200]}); mend that, {OTHER_WAY}") from error
    guarded = [sys.executable, "-P", "-m", __name__, *command]
    with subprocess.Popen(guarded, stdin=subprocess.PIPE, start_new_session=True) as guard:
        _wait_until_listening(guard, port)
        yield f"http://127.0.0.1:{port}"


def _wait_until_listening(guard: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while guard.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.1)
    raise GrammarError(f"LanguageTool's server did not start; check that Java is 17 or later, {OTHER_WAY}")


def _guard(command: list[str]) -> None:
    """Run Java until this process's input closes, which it does however the caller ends."""
    java = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def end_with_caller() -> None:
        os.read(0, 1)
        java.kill()

    threading.Thread(target=end_with_caller, daemon=True).start()
    java.wait()


if __name__ == "__main__":
    _guard(sys.argv[1:])
