"""Runs a stranger's Python where it can reach nothing and cannot fake a pass.

    host ──jobs and tests──▶ examiner ──code, arguments──▶ sample
         ◀────outcomes──────    │     ◀─────results──────    ▲
                                └─"end it"─▶ warm process ───┘ forks, kills, reaps

The host (`pool`, `slot`) starts one warm process per slot. That forks one long-lived examiner,
which holds the tests and keeps the time, and then one fresh child per sample. The warm process
itself never sees tests or samples, so its children inherit neither. All three are confined, and
their code is in `inside`. docs/sandbox.md has the promises and the limits.
"""
