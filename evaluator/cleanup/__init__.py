"""Finds the code in a reply. It is deterministic, blind to the tests, and never repairs logic.

    Stage        All languages    Python                   C++, Go, Java, JavaScript
    1. unwrap    notations, wrappers
    2. split     blocks, markers
    3. find                       answer                   braced.answers
    4. choose    candidates
    5. prune                      pruning                  braced.pruning, braced.assembly

`reply.clean` runs them for Python, and `braced.reply.clean` for the rest, whose differences are in
`braced.languages`. `steps` names what any stage did, for the user. `team_replies`
prepares the prompts of a team's own problems for them.
"""

from evaluator.cleanup.reply import clean
from evaluator.cleanup.steps import CLEANER_VERSION, STEPS

__all__ = ["CLEANER_VERSION", "STEPS", "clean"]
