"""Chooses, once for a file and by content, which rows to take and where their ids and answers are.

    survey ──▶ layouts (ids, answers) ──▶ census ──▶ runs, retries ──▶ a Plan

Nothing here runs an answer or looks at a problem's tests.
"""
