"""Which column holds the model's answers."""

from dataclasses import dataclass

from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import columns
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.profiles import Profile
from evaluator.samples.columns import Column

# Raw replies have fences or prose in at least this many more of their rows than an extract has.
_MORE_MARKUP = 0.1
# From this many rows on, what a column holds is no accident.
_ROWS_FOR_CERTAINTY = 10


@dataclass(frozen=True)
class AnswerChoice:
    # The one chosen, and then any that stand in for it in rows where it is null or missing.
    columns: list[Column]
    # False where only its name speaks for it.
    holds_answers: bool
    notes: list[str]


def choose_answer_columns(profiles: list[Profile], field: str, place: str) -> AnswerChoice:
    """Raises BadInput, which is a question where the user could settle it."""
    if field:
        meant = questions.columns_called(field, (each.column for each in profiles))
        named = [each for each in profiles if each.column in meant]
        if not named:
            raise _unclear(f'{place}: there is no "{field:.40}".', profiles)
        chosen = named[0] if len(named) == 1 else _choose(named, place)[0]
        return AnswerChoice([chosen.column], True, _warning_of(chosen))
    chosen, others = _choose(profiles, place)
    stand_ins = [
        each.column
        for each in sorted(profiles, key=lambda each: each.rank)
        if each is not chosen and each not in others and not each.holds
        if each.rank < names.NO_HINT and (each.rows_with_code or _never_meet(each, chosen))
    ]
    notes = _warning_of(chosen)
    if others:
        notes.append(
            f"The answers were taken from {questions.quoted([chosen.column])}. There is other "
            f"code in {questions.quoted(each.column for each in others)}, which was not judged."
        )
    holds_answers = bool(chosen.rows_with_code) and not chosen.holds
    return AnswerChoice([chosen.column, *stand_ins], holds_answers, notes)


def _never_meet(one: Profile, other: Profile) -> bool:
    """As where two files with different names for the answer were joined."""
    is_usual = one.rank <= names.USUAL_ANSWER
    return is_usual and bool(one.texts) and one.texts.keys().isdisjoint(other.texts)


def _choose(profiles: list[Profile], place: str) -> tuple[Profile, list[Profile]]:
    """The answers' column, and any that hold different code but lost by their names."""
    row_count = max((len(each.texts) for each in profiles), default=0)
    possible = [
        each
        for each in profiles
        if each.rows_with_code and not each.holds and not each.is_named_as_other
        # A few lines of code in a column of notes do not make it the answers.
        if each.rank < names.NO_HINT or 4 * each.rows_with_code >= row_count
    ]
    most = max((each.rows_with_code for each in possible), default=0)
    candidates = [each for each in possible if 2 * each.rows_with_code >= most]
    if not candidates:
        return _by_name_alone(profiles, place), []
    rawest = _rawest(candidates[:20])
    # A "completion" of reference solutions may be a test of the judge, so it stays a candidate.
    rawest += [
        each
        for each in profiles
        if (each.holds == "reference solutions" and each.rank <= names.USUAL_ANSWER)
        or _is_doubtful_reference(each)
        if all(other.rank == names.NO_HINT for other in candidates)
        and names.plain(each.column[-1]) != "solution"
    ]
    best, *others = sorted(rawest, key=lambda each: each.rank)
    others = [each for each in others if not each.equals(best)]
    is_extract = [best.contains(each) and each.contains(best) for each in others]
    different = [each for each, same in zip(others, is_extract, strict=True) if not same]
    is_named_alone = best.rank <= names.USUAL_ANSWER and not best.holds
    if any(each.rank == best.rank for each in others) or any(
        each.rank < names.NO_HINT or not is_named_alone for each in different
    ):
        raise _two_readings([best, *others], place)
    return best, different


def _is_doubtful_reference(profile: Profile) -> bool:
    """A few right answers can equal the references, so only a name could rule them out."""
    is_unnamed = profile.rank == names.NO_HINT and not profile.is_named_as_other
    is_few = len(profile.texts) < _ROWS_FOR_CERTAINTY
    return profile.holds == "reference solutions" and is_unnamed and is_few


def _rawest(candidates: list[Profile]) -> list[Profile]:
    """Without those that are another's extract."""

    def is_extract(one: Profile, source: Profile) -> bool:
        if one.equals(source):
            return len(one.texts) < len(source.texts) and one.rank >= source.rank
        if not source.contains(one):
            return False
        has_more_markup = source.markup_share > one.markup_share + _MORE_MARKUP
        has_less_markup = one.markup_share > source.markup_share + _MORE_MARKUP
        return has_more_markup or (source.rank < one.rank and not has_less_markup)

    kept = [
        each
        for each in candidates
        if not any(is_extract(each, other) for other in candidates if other is not each)
    ]
    return kept or candidates


def _by_name_alone(profiles: list[Profile], place: str) -> Profile:
    """No column holds a model's code, so the run may be all refusals, or the references."""
    named = sorted(
        (each for each in profiles if each.rank < names.NO_HINT), key=lambda each: each.rank
    )
    has_tests = any(each.holds == "tests" for each in profiles)
    plain = [each for each in named if not each.holds]
    filled = [each for each in plain if each.texts]
    # A null completion is an empty reply, whatever vaguer columns hold.
    if filled and not (plain[0].rank == names.USUAL_ANSWER < filled[0].rank):
        rivals = [each for each in filled if each.rank == filled[0].rank]
        if not all(each.equals(rivals[0]) for each in rivals):
            raise _two_readings(rivals, place)
        return filled[0]
    # The references are taken where someone tries the judge on them, but not from a data set.
    meant = [
        each
        for each in named
        if each.holds and (each.rank <= names.USUAL_ANSWER or each.holds == "reference solutions")
        if not has_tests or names.plain(each.column[-1]) not in ("solution", "code", "answer")
    ]
    has_other_text = any(
        each.texts and not (each.holds or each.is_named_as_other) and _is_sentences(each)
        for each in profiles
    )
    if len(meant) == 1 and not plain and not has_other_text:
        return meant[0]
    if plain and not any(each.rows_with_code and not each.holds for each in profiles) and not meant:
        return plain[0]
    held = [
        f"{questions.quoted([each.column])} holds {each.holds}" for each in profiles if each.holds
    ]
    reason = f" {', '.join(held[:4])}." if held else ""
    raise _unclear(f"{place}: no field holds a model's answers.{reason}", profiles)


def _warning_of(chosen: Profile) -> list[str]:
    if not chosen.holds or len(chosen.texts) < _ROWS_FOR_CERTAINTY:
        return []
    return [f"{questions.quoted([chosen.column])} holds the {chosen.holds}, not a model's answers."]


def _two_readings(rivals: list[Profile], place: str) -> BadInput:
    reason = (
        f"{place}: {questions.quoted(each.column for each in rivals)} could each be the answer."
    )
    return _unclear(reason, rivals)


def _is_sentences(profile: Profile) -> bool:
    """As a model's refusals are, and a label or an entry point is not."""
    return all(len(texts[0].split()) > 2 for texts in profile.texts.values())


def _is_label(profile: Profile) -> bool:
    """Such as the entry points of a file that has only the problems."""
    is_all_words = all(texts[0].isidentifier() for texts in profile.texts.values())
    return (
        is_all_words and len(profile.texts) >= _ROWS_FOR_CERTAINTY and profile.rank == names.NO_HINT
    )


def _unclear(reason: str, profiles: list[Profile]) -> BadInput:
    offered = [
        each
        for each in profiles
        if each.texts and (each.rows_with_code or not names.id_rank(each.column[-1]))
        if not each.holds or each.rank < names.NO_HINT or _is_doubtful_reference(each)
        if each.rows_with_code or not (each.is_named_as_other or _is_label(each))
    ]
    choices = {
        questions.choice_name(columns.name_of(each.column)): questions.excerpt(
            next(iter(each.texts.values()))[0]
        )
        for each in offered
        if each.rows_with_code
        or not any(other.rows_with_code and not other.holds for other in offered)
    }
    if not choices:
        return BadInput(f'{reason} Put the model\'s answer in "completion".')
    return questions.Unclear("field", reason, choices)
