"""Turns a Python project that has tests into problems.

`building` leads. `folder` reads the files, `declarations` and `requirements` find the packages, and
`preparing` the options for pytest. `survey` runs the suite once, `checking` tries each function,
and `prompts` writes what a model is shown.
"""
