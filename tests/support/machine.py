"""Waiting, and real machines that lack things."""

import errno
import time

import psutil
import pyseccomp


def wait_until(condition, seconds=90, every=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return result


def still_running(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


def _refuse(*calls):
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in calls:
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    rules.load()


def without_landlock():
    """A `preexec_fn`: the kernel answers as one built without Landlock does."""
    _refuse("landlock_create_ruleset")


def without_confinement():
    """A `preexec_fn`: no Landlock, and no mounts for bubblewrap, as in an old container."""
    _refuse("landlock_create_ruleset", "mount", "pivot_root")
