"""Access tokens: their table, and what the bearer of one may do. Only a secret's hash is stored."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cuaderno.core import labels
from cuaderno.core.errors import Forbidden, InvalidInput, NotFound
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.threads.address import checked_name
from cuaderno.types import NewToken, Token

MAKERS = 8
"""How long a chain of tokens that made each other may be."""
_LONGEST_DAYS = 36_500

_FORM = re.compile(r"cua_[0-9a-f]{64}")
_ACTIVE = "revoked_at IS NULL AND coalesce(expires_at > now(), true)"
_COLUMNS = f"""id, scope, role, name, created_at, expires_at, descendants,
    makers[cardinality(makers)] AS made_by,
    CASE WHEN {_ACTIVE} THEN 'active' WHEN revoked_at IS NULL THEN 'expired' ELSE 'revoked' END AS state"""
# A token manages those that it led to, and those that reach less. So none manages its maker, or its like.
_MANAGED = """starts_with(scope, %(under)s) AND role IN ('agent', %(role)s) AND (
    %(by)s::text IS NULL OR %(by)s = ANY(makers)
    OR (scope, role, descendants) <> (%(by_scope)s::text, %(by_role)s::text, true))"""


@dataclass(frozen=True)
class Grant:
    """An active token, with what it lets its bearer do and whose share of a server that uses."""

    token: Token
    makers: Mapping[str, Labels]
    """By id, the scopes of the token that made this one, of that one's maker and so on; oldest first."""

    @property
    def chain(self) -> tuple[str, ...]:
        """The ids of the token's makers, and then its own."""
        return (*self.makers, self.token.id)

    @property
    def tenant(self) -> Labels:
        """The scope of the chain's first token, so that making tokens gains no larger share."""
        return next(iter(self.makers.values()), self.token.scope)

    def member(self, labels: Labels) -> Labels:
        """Whose part of the tenant's share a request in this scope uses.

        A token that was made for one user counts as that user, whatever scopes it names or makes tokens for.
        """
        return next(
            (each for each in (*self.makers.values(), self.token.scope) if each != self.tenant), labels
        )

    def actor(self, labels: Labels | None, role: Role | None) -> Actor:
        """The scope and role that a request asks for, if the token allows them. By default, its own."""
        actor = Actor(
            self.token.scope if labels is None else labels, self.token.role if role is None else role
        )
        if actor.role == "person" and self.token.role != "person":
            raise Forbidden("An agent's token can't act as a person.")
        self.require_reach(actor.labels)
        return actor

    def require_reach(self, labels: Labels) -> None:
        own, below = self.token.scope, self.token.descendants
        if (labels[: len(own)] if below else labels) != own:
            reach = "and the scopes under it" if below else "alone"
            raise Forbidden(f"This token reaches the scope {own!r} {reach}, and not {labels!r}.")

    def require_descendants(self, action: str) -> None:
        if not self.token.descendants:
            raise Forbidden(f"Only a token that was made with `descendants` can {action}.")


def lifetime_of(days: float | None) -> timedelta | None:
    if days is None:
        return None
    if isinstance(days, bool) or not isinstance(days, int | float) or not 0 <= days <= _LONGEST_DAYS:
        raise InvalidInput(f"days is a number from 0 to {_LONGEST_DAYS:,}, not {days!r:.40}.")
    return timedelta(days=days)


def create(
    database: Database,
    actor: Actor,
    name: str | None = None,
    lifetime: timedelta | None = None,
    *,
    descendants: bool = False,
    by: Grant | None = None,
) -> NewToken:
    """Make a token for the actor. If another token makes it, `by`, it ends with that one at the latest."""
    if not isinstance(descendants, bool):
        raise InvalidInput(f"descendants is True or False, not {descendants!r:.40}.")
    makers = list(by.chain) if by else []
    if len(makers) >= MAKERS:
        raise Forbidden(f"This token ends a chain of {MAKERS} that made each other, which is the limit.")
    secret = f"cua_{secrets.token_hex(32)}"
    values = {
        "hash": _hash(secret),
        "id": secrets.token_hex(6),
        "scope": labels.path(actor.labels),
        "role": actor.role,
        "name": None if name is None else checked_name(name, "A token's name"),
        "lifetime": lifetime,
        "latest": by and by.token.expires_at,
        "descendants": descendants,
        "makers": makers,
    }

    def insert(connection: Connection) -> Token:
        if makers:
            _lock_makers(connection, makers)
        [row] = connection.execute(
            f"""INSERT INTO cuaderno.tokens (hash, id, scope, role, name, expires_at, descendants, makers)
                VALUES (%(hash)s, %(id)s, %(scope)s, %(role)s, %(name)s,
                        least(now() + %(lifetime)s::interval, %(latest)s::timestamptz),
                        %(descendants)s, %(makers)s::text[])
                RETURNING {_COLUMNS}""",
            values,
        )
        return _token(row)

    return NewToken(**vars(database.once(insert)), secret=secret)


def authenticate(database: Database, secret: str) -> Grant | None:
    """What the bearer of `secret` may do, or None unless it is an active token's."""
    query = f"""SELECT {_COLUMNS}, makers,
                       ARRAY(SELECT (SELECT scope FROM cuaderno.tokens WHERE id = maker)
                             FROM unnest(t.makers) maker) AS scopes
                FROM cuaderno.tokens t WHERE hash = %s AND {_ACTIVE}"""
    if not _FORM.fullmatch(secret):
        return None
    row = database.directly(lambda connection: connection.execute(query, [_hash(secret)]).fetchone())
    if row is None or None in row["scopes"]:  # A maker has just been erased.
        return None
    makers = dict(zip(row.pop("makers"), map(labels.from_path, row.pop("scopes")), strict=True))
    return Grant(_token(row), makers)


def listed(
    database: Database,
    actor: Actor | None,
    by: Grant | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Token]:
    """The tokens in and under the actor's scope that `by` manages, oldest first. With no actor, all."""
    query = f"""SELECT {_COLUMNS} FROM cuaderno.tokens WHERE {_MANAGED}
                ORDER BY created_at, id LIMIT %(limit)s OFFSET %(offset)s"""
    values = _manager(actor, by) | {"limit": limit, "offset": offset}
    return list(map(_token, database.directly(lambda c: c.execute(query, values).fetchall())))


def revoke(
    database: Database, id_or_secret: str, actor: Actor | None = None, by: Grant | None = None
) -> None:
    """End a token that `listed` shows, and every token that it led to."""
    given = storable(str(id_or_secret))
    end = "UPDATE cuaderno.tokens SET revoked_at = coalesce(revoked_at, now())"
    values = _manager(actor, by) | {"id": given, "hash": _hash(given)}

    def work(connection: Connection) -> None:
        query = f"{end} WHERE (id = %(id)s OR hash = %(hash)s) AND {_MANAGED} RETURNING id"
        if not (row := connection.execute(query, values).fetchone()):
            raise NotFound("There is no such token. The list of tokens shows their ids.")
        # A statement of its own, which sees the tokens that were being made while the first waited.
        connection.execute(f"{end} WHERE makers @> ARRAY[%s::text]", [row["id"]])

    database.retrying(work)


def erase(database: Database, scope: Labels, spared: tuple[str, ...] = ()) -> int:
    """Delete the tokens in and under the scope, but for the `spared` ids. Returns how many went."""
    query = "DELETE FROM cuaderno.tokens WHERE starts_with(scope, %s) AND id <> ALL(%s::text[])"
    return database.retrying(lambda c: c.execute(query, [labels.path(scope), list(spared)]).rowcount)


def _lock_makers(connection: Connection, makers: list[str]) -> None:
    """Keep the makers from being revoked until the commit. Also drop made tokens that ended long ago."""
    query = f"""SELECT FROM cuaderno.tokens WHERE id = ANY(%s) AND {_ACTIVE}
                ORDER BY cardinality(makers) FOR SHARE"""
    if connection.execute(query, [makers]).rowcount < len(makers):
        raise Forbidden("This token has just ended, so it can't make another.")
    connection.execute(
        """DELETE FROM cuaderno.tokens WHERE hash IN (
               SELECT hash FROM cuaderno.tokens
               WHERE makers <> '{}' AND least(expires_at, revoked_at) < now() - interval '30 days'
               LIMIT 10 FOR UPDATE SKIP LOCKED)"""
    )


def _manager(actor: Actor | None, by: Grant | None) -> dict[str, object]:
    """The values for `_MANAGED`."""
    return {
        "under": labels.path(actor.labels) if actor else "",
        "role": actor.role if actor else "person",
        "by": by and by.token.id,
        "by_scope": by and labels.path(by.token.scope),
        "by_role": by and by.token.role,
    }


def _token(row: dict[str, Any]) -> Token:
    row["scope"] = labels.from_path(row["scope"])
    return Token(**row)


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
