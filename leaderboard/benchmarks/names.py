"""Gives each built-in benchmark its name on this site, without ever taking a team's."""

from collections.abc import Collection
from itertools import chain, count

from leaderboard.benchmarks.models import BenchmarkName


def names_of_built_in(declared: Collection[str]) -> dict[str, str]:
    """Return each declared name with the one in this site's addresses, and register new ones.

    They differ only where a team had the name first. The built-in one is then NAME-built-in.
    """
    registered = BenchmarkName.objects.exclude(declared_as=None).values_list("declared_as", "name")
    found: dict[str, str] = dict(registered.all())  # type: ignore[arg-type]
    for suffix in chain(["", "-built-in"], (f"-built-in-{number}" for number in count(2))):
        missing = [name for name in declared if name not in found]
        if not missing:
            break
        rows = (BenchmarkName(name=name + suffix, declared_as=name) for name in missing)
        BenchmarkName.objects.bulk_create(rows, ignore_conflicts=True)
        found = dict(registered.all())  # type: ignore[arg-type]
    return found
