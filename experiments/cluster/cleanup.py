"""A small process that outlives the driver, to clear up its local Ray however the driver ended.

After a `kill -9`, Ray's agents linger for a minute, trying to report the death, and its folder would stay for good.
Arguments: that folder, then the ids of the processes that the driver started.
"""

import shutil
import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    folder, *ids = sys.argv[1:]
    processes = []  # psutil notes when each began, so it will not kill a stranger that inherits an id
    for number in ids:
        with suppress(psutil.Error):
            processes.append(psutil.Process(int(number)))
    sys.stdin.read()  # returns when the driver closes the pipe or dies
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)
