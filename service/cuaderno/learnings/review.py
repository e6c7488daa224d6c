"""What a person should look at: what is disputed, then both sides of each likely pair, then what is old."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.learnings import queries
from cuaderno.types import Learning

LIKELY = 0.45
"""How close a pair must be for a person to be asked about it."""

_FIRST = "l.scope = %(scope)s ORDER BY l.at, l.position LIMIT %(end)s"
_DISPUTED = f"SELECT id FROM cuaderno.learnings l WHERE status = 'disputed' AND {_FIRST}"
# The ranks are `history.rank`.
_PAIRED = f"""
    SELECT id, others FROM cuaderno.learnings l, LATERAL (
        SELECT json_agg(json_build_array(key, (l.stated_at IS NOT NULL, coalesce(l.stated_at, l.at))
                                            > (o.stated_at IS NOT NULL, coalesce(o.stated_at, o.at)))
                        ORDER BY ordinality) AS others
        FROM jsonb_each(l.near) WITH ORDINALITY, LATERAL (
            SELECT * FROM cuaderno.learnings WHERE (scope, id) >= (l.scope, key) ORDER BY scope, id LIMIT 1) o
        WHERE (o.scope, o.id, o.status) = (l.scope, key, 'current') AND value::float8 >= {LIKELY}) paired
    WHERE status = 'current' AND near <> '{{}}' AND others IS NOT NULL AND {_FIRST}"""
_OLD = f"""
    SELECT id, greatest(at, stated_at) AS backed FROM cuaderno.learnings l
    WHERE live AND kind <> 'episode' AND at < %(before)s AND greatest(at, stated_at) < %(before)s
      AND {_FIRST}"""


def listed(connection: Connection, labels: Labels, days: float, page: slice) -> list[Learning]:
    """Only the page's learnings are loaded, and nothing after its end is looked at."""
    if isinstance(days, bool) or not isinstance(days, int | float) or not 0 <= days <= 36_500:
        raise InvalidInput(f"days is a number from 0 to 36,500, not {days!r:.40}.")
    now = datetime.now(UTC)
    values = {"scope": queries.scope_key(labels), "end": page.stop, "before": now - timedelta(days=days)}
    reasons: dict[str, str | None] = {row["id"]: None for row in connection.execute(_DISPUTED, values)}
    for row in connection.execute(_PAIRED, values):
        for other, is_higher in row["others"]:
            first, second = (row["id"], other) if is_higher else (other, row["id"])
            reasons.setdefault(first, f"may take the place of {second}")
            reasons.setdefault(second, f"may be outdated by {first}")
    for row in connection.execute(_OLD, values):
        reasons.setdefault(row["id"], f"unconfirmed for {(now - row['backed']).days:,} days")
    found = queries.in_order(connection, [labels], list(reasons)[page], queries.BRIEF)
    return [replace(each, reason=reasons[each.id] or each.reason) for each in found]
