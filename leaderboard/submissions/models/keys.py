import secrets


def new_key() -> str:
    """Return an unguessable key. Knowing it is all that a submission shared by link asks."""
    return secrets.token_hex(10)
