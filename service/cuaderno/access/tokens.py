"""Tokens, each of which acts in one scope and one role."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from cuaderno.core import labels
from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Database
from cuaderno.threads.address import checked_name

_FORM = re.compile(r"cua_[0-9a-f]{64}")
_STATE = """CASE WHEN revoked_at IS NOT NULL THEN 'revoked' WHEN expires_at <= now() THEN 'expired'
                 ELSE 'active' END"""


@dataclass(frozen=True)
class Token:
    id: str
    """Safe to show and to log."""
    scope: Labels
    role: Role
    name: str | None
    created_at: datetime
    expires_at: datetime | None
    state: Literal["active", "expired", "revoked"]

    @property
    def actor(self) -> Actor:
        return Actor(self.scope, self.role)


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def create(
    database: Database, actor: Actor, name: str | None = None, lifetime: timedelta | None = None
) -> str:
    """The token itself, which can't be shown again."""
    secret = f"cua_{secrets.token_hex(32)}"
    name = None if name is None else checked_name(name, "A token's name")
    query = """INSERT INTO cuaderno.tokens (hash, id, scope, role, name, expires_at)
               VALUES (%s, %s, %s, %s, %s, now() + %s::interval)"""
    values = [_hash(secret), secrets.token_hex(6), labels.path(actor.labels), actor.role, name, lifetime]
    database.once(lambda connection: connection.execute(query, values))
    return secret


def _where(database: Database, condition: str, value: object) -> list[Token]:
    query = f"""SELECT id, scope, role, name, created_at, expires_at, {_STATE} AS state
                FROM cuaderno.tokens WHERE {condition} ORDER BY created_at"""
    found = database.directly(lambda connection: connection.execute(query, [value]).fetchall())
    for row in found:
        row["scope"] = labels.from_path(row["scope"])
    return [Token(**row) for row in found]


def authenticate(database: Database, secret: str) -> Token | None:
    found = _where(database, "hash = %s", _hash(secret)) if _FORM.fullmatch(secret) else []
    return next((token for token in found if token.state == "active"), None)


def under(database: Database, scope: Labels) -> list[Token]:
    return _where(database, "starts_with(scope, %s)", labels.path(scope))


def revoke(database: Database, id_or_secret: str) -> None:
    query = "UPDATE cuaderno.tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = %s OR hash = %s"
    given = storable(id_or_secret)
    values = [None, _hash(given)] if _FORM.fullmatch(given) else [given, None]
    if not database.retrying(lambda connection: connection.execute(query, values).rowcount):
        raise NotFound("There is no such token. `cuaderno token list` shows the ids.")


def erase(database: Database, scope: Labels) -> None:
    query = "DELETE FROM cuaderno.tokens WHERE starts_with(scope, %s)"
    database.retrying(lambda connection: connection.execute(query, [labels.path(scope)]))
