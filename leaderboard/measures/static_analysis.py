"""The measures that a reading worker takes."""

from django.db.models import Q

from evaluator.measures import quality
from leaderboard.benchmarks import registry
from leaderboard.judging import heartbeats
from leaderboard.measures import planning, screening
from leaderboard.measures.models import Measure
from leaderboard.measures.programs import first_answers


def take_one() -> bool:
    """Take one measure, or return False. Only screening may crowd the workers that read uploads."""
    readable = Q(kind__in=planning.READ_KINDS)
    hosts = heartbeats.heard_lately().values("host").distinct().count()
    is_crowded = planning.MEASURING.under_way().filter(readable).count() >= max(hosts, 1)
    if (lease := planning.claim_next(planning.SCREENING if is_crowded else readable)) is None:
        return False
    with lease:
        evaluation = lease.row.evaluation
        assert evaluation
        benchmark = registry.at_version(evaluation.benchmark_id, evaluation.benchmark_version)
        if benchmark is None:
            planning.finish(lease)
        elif lease.row.kind == Measure.Kind.QUALITY:
            planning.finish(lease, result=quality.measure(first_answers(evaluation, benchmark)))
        else:
            screening.screen(lease, evaluation, benchmark)
    return True
