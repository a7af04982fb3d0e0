"""Tells a full disk from other failures."""

import errno

DISK_FULL = "The site’s disk is full, so nothing was stored. Tell its operator, and try later."


def is_disk_full(error: BaseException) -> bool:
    """Whether a full disk caused it, however far back. A rollback can fail in its turn."""
    cause = error.__cause__ or error.__context__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "pgcode", None) == "53100"
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or (cause is not None and is_disk_full(cause))
    )
