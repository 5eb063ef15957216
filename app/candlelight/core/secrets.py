"""Random secrets, and the form in which they are stored."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def digest(secret: str) -> str:
    """A fast hash is enough: a secret is too long to guess."""
    return hashlib.sha256(secret.encode()).hexdigest()
