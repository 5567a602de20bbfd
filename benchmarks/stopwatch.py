"""Run a command, and write its wall seconds, CPU seconds and peak megabytes to a file.

A child's peak memory starts at its parent's, so the parent has to be this small.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    elapsed = time.perf_counter() - started
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open(report, "w") as file:  # noqa: PTH123 (pathlib is slow to import)
        print(elapsed, usage.ru_utime + usage.ru_stime, megabytes, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
