"""The code that runs within the sandbox.

It is loaded by path, apart from the rest of `evaluator`, so its imports are relative. Whatever the
warm process imports is paid for again at every fork: keep it light.
"""
