"""What runs inside a judging process."""
