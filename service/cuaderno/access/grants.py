"""What the bearer of a token may do, and whose share of a server that counts against. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.types import Token


@dataclass(frozen=True)
class Grant:
    token: Token
    makers: Mapping[str, Labels]
    """By id, the scopes of the tokens that led to it, the first first."""

    @property
    def chain(self) -> tuple[str, ...]:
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
        """By default, the token's own scope and role."""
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
