"""What each release stored and offered, and the tests that every later version must pass."""
