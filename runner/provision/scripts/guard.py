"""Run a client, print its exit code, and end all that it started.

Arguments: the descriptors for the client's stdout and stderr, then its command. This process leads its own
session. When its stdin closes, because the runner said stop or was killed, it ends the client early; so no
orphan goes on writing into an entry that the next run is rebuilding.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress


def _end_when_abandoned(ending: threading.Lock) -> None:
    os.read(0, 1)
    with ending:
        try:
            import psutil

            # Some may have left our process group.
            for descendant in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        finally:
            os.killpg(0, signal.SIGKILL)


def main() -> None:
    stdout, stderr, *command = sys.argv[1:]
    ending = threading.Lock()
    try:
        client = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=int(stdout), stderr=int(stderr))
    except OSError as error:
        os.write(int(stderr), os.fsencode(f"cannot start {command[0]}: {error.strerror}"))
        print(127)
        return
    threading.Thread(target=_end_when_abandoned, args=(ending,), daemon=True).start()
    code = client.wait()
    with ending:
        try:
            print(code, flush=True)
        finally:
            os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
