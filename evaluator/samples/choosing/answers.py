"""Which column holds the model's answers."""

from collections.abc import Iterable

from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.profiles import Holds, Profile
from evaluator.samples.columns import Column

# From this many rows on, what a column holds is no accident.
_ROWS_FOR_CERTAINTY = 10


def choose_answer_columns(
    profiles: list[Profile], field: str, place: str
) -> tuple[list[Column], list[str]]:
    """Return the column and any that stand in for it where it is null, and notes for the user.

    Raises BadInput, which is a question where the user could settle it.
    """
    if field:
        meant = questions.columns_called(field, (profile.column for profile in profiles))
        named = [profile for profile in profiles if profile.column in meant]
        if not named:
            raise _unclear(f'{place}: there is no "{field:.40}".', profiles)
        chosen = named[0] if len(named) == 1 else _choose(named, place)[0]
        return [chosen.column], _warnings_of(chosen)
    chosen, others = _choose(profiles, place)
    stand_ins = [
        profile.column
        for profile in _by_rank(profiles)
        if profile not in (chosen, *others) and _could_stand_in(profile, chosen)
    ]
    notes = _warnings_of(chosen)
    if others:
        notes.append(
            f"The answers were taken from {_quoted([chosen])}. There is other "
            f"code in {_quoted(others)}, which was not judged."
        )
    return [chosen.column, *stand_ins], notes


def _could_stand_in(profile: Profile, chosen: Profile) -> bool:
    if profile.holds or not profile.has_answers_name:
        return False
    # As where two files with different names for the answer were joined.
    never_meet = bool(profile.texts) and profile.texts.keys().isdisjoint(chosen.texts)
    return profile.holds_answers or (profile.has_usual_name and never_meet)


def _choose(profiles: list[Profile], place: str) -> tuple[Profile, list[Profile]]:
    """Return the answers' column, and any that hold different code but lost by their names."""
    row_count = max((len(profile.texts) for profile in profiles), default=0)
    possible = [
        profile
        for profile in profiles
        if profile.holds_answers and not profile.is_named_as_other
        # A few lines of code in a column of notes do not make it the answers.
        if profile.has_answers_name or 4 * profile.rows_with_code >= row_count
    ]
    if not possible:
        return _by_name_alone(profiles, place), []
    most = max(profile.rows_with_code for profile in possible)
    candidates = [profile for profile in possible if 2 * profile.rows_with_code >= most][:20]
    rawest = [
        profile
        for profile in candidates
        if not any(profile.is_extract_of(other) for other in candidates if other is not profile)
    ] or candidates
    if not any(profile.has_answers_name for profile in candidates):
        rawest = rawest + list(filter(_may_be_references_on_purpose, profiles))
    best, *others = _by_rank(rawest)
    others = [other for other in others if not other.equals(best)]
    different = [other for other in others if not (best.contains(other) and other.contains(best))]
    wins_by_name = best.has_usual_name and not best.holds
    has_equal = any(other.rank == best.rank for other in others)
    if has_equal or any(other.has_answers_name or not wins_by_name for other in different):
        raise _two_readings([best, *others], place)
    return best, different


def _may_be_references_on_purpose(profile: Profile) -> bool:
    """Whether it is such as a "completion" of reference solutions, which tests the judge."""
    is_usual = profile.has_usual_name and names.plain(profile.column[-1]) != "solution"
    return (profile.holds is Holds.REFERENCES and is_usual) or _is_doubtful_reference(profile)


def _is_doubtful_reference(profile: Profile) -> bool:
    """Whether it may be a few right answers that happen to equal the references."""
    is_unnamed = not profile.has_answers_name and not profile.is_named_as_other
    is_few = len(profile.texts) < _ROWS_FOR_CERTAINTY
    return profile.holds is Holds.REFERENCES and is_unnamed and is_few


def _by_name_alone(profiles: list[Profile], place: str) -> Profile:
    """Choose where no column holds a model's code, as in a run of refusals or of references."""
    named = _by_rank(profile for profile in profiles if profile.has_answers_name)
    plain = [profile for profile in named if not profile.holds]
    filled = [profile for profile in plain if profile.texts]
    # A null completion is an empty reply, whatever vaguer columns hold.
    if filled and (filled[0].has_usual_name or plain[0].rank != names.USUAL_ANSWER):
        rivals = [profile for profile in filled if profile.rank == filled[0].rank]
        if not all(rival.equals(rivals[0]) for rival in rivals):
            raise _two_readings(rivals, place)
        return filled[0]
    # The references are taken where someone tries the judge on them, but not from a data set.
    has_tests = any(profile.holds is Holds.TESTS for profile in profiles)
    meant = [
        profile
        for profile in named
        if profile.holds is Holds.REFERENCES or (profile.holds and profile.has_usual_name)
        if not has_tests or names.plain(profile.column[-1]) not in ("solution", "code", "answer")
    ]
    if len(meant) == 1 and not plain and not any(map(_may_be_refusals, profiles)):
        return meant[0]
    if plain and not meant and not any(profile.holds_answers for profile in profiles):
        return plain[0]
    held = [f"{_quoted([profile])} holds {profile.holds}" for profile in profiles if profile.holds]
    reason = f" {', '.join(held[:4])}." if held else ""
    raise _unclear(f"{place}: no field holds a model's answers.{reason}", profiles)


def _may_be_refusals(profile: Profile) -> bool:
    """Whether it holds sentences, which a label or an entry point is not."""
    if not profile.texts or profile.holds or profile.is_named_as_other:
        return False
    return all(len(text.split()) > 2 for text in profile.first_texts)


def _warnings_of(chosen: Profile) -> list[str]:
    if not chosen.holds or len(chosen.texts) < _ROWS_FOR_CERTAINTY:
        return []
    return [f"{_quoted([chosen])} holds the {chosen.holds}, not a model's answers."]


def _two_readings(rivals: list[Profile], place: str) -> BadInput:
    return _unclear(f"{place}: {_quoted(rivals)} could each be the answer.", rivals)


def _unclear(reason: str, profiles: list[Profile]) -> BadInput:
    offered = list(filter(_could_be_meant, profiles))
    if any(profile.holds_answers for profile in offered):
        offered = [profile for profile in offered if profile.rows_with_code]
    if not offered:
        return BadInput(f'{reason} Put the model\'s answer in "completion".')
    examples = {profile.column: profile.first_texts[0] for profile in offered}
    return questions.which_column("field", reason, examples)


def _could_be_meant(profile: Profile) -> bool:
    if profile.holds and not profile.has_answers_name and not _is_doubtful_reference(profile):
        return False
    if profile.rows_with_code:
        return True
    # Such as the entry points of a file that has only the problems.
    is_words = all(map(str.isidentifier, profile.first_texts)) and not profile.has_answers_name
    is_label = is_words and len(profile.texts) >= _ROWS_FOR_CERTAINTY
    is_other = is_label or profile.is_named_as_other or names.id_rank(profile.column[-1])
    return bool(profile.texts) and not is_other


def _by_rank(profiles: Iterable[Profile]) -> list[Profile]:
    return sorted(profiles, key=lambda profile: profile.rank)


def _quoted(profiles: list[Profile]) -> str:
    return questions.quoted(profile.column for profile in profiles)
