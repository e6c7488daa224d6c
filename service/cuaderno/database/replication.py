"""Whether a failover among a URL's servers would keep what was committed."""

from contextlib import suppress

from psycopg.conninfo import make_conninfo

from cuaderno.core.errors import DatabaseUnavailable
from cuaderno.database.connections import connect, translating
from cuaderno.database.urls import describe, hosts


def judged(url: str) -> tuple[bool, str] | None:
    """Whether all is well, and the state in words. None for one server on its own."""
    with connect(url) as connection, translating():
        [row] = connection.execute(
            """SELECT current_setting('synchronous_standby_names') AS names, pg_is_in_recovery() AS standby,
                      current_setting('synchronous_commit') AS commit,
                      (SELECT count(*) FROM pg_stat_replication) AS replicas,
                      -- Without pg_monitor's rights, the state is null.
                      EXISTS (SELECT FROM pg_stat_replication
                              WHERE coalesce(sync_state, 'sync') IN ('sync', 'quorum')) AS followed"""
        )
    several = len(hosts(url)) > 1
    if row["standby"]:
        return False, "this is a standby, which takes no writes; name the primary in the URL too"
    if several and len(primaries := _primaries(url)) > 1:
        return False, f"{' and '.join(primaries)} each act as the primary; stop the old one at once"
    if not row["names"] or row["commit"] in ("off", "local"):
        if not several:
            return None
        return False, (
            "commits wait for no standby, so a failover can lose saved steps; set "
            "synchronous_standby_names, and synchronous_commit to on"
        )
    if not row["followed"]:
        return False, "no synchronous standby is connected, so every write waits; start one"
    return True, f"commits wait for a standby; {row['replicas']} connected"


def _primaries(url: str) -> list[str]:
    """A server that the URL reaches under two names counts once."""
    found = {}
    for host in hosts(url):
        alone = make_conninfo(url, **host, target_session_attrs="primary", connect_timeout=3)
        with suppress(DatabaseUnavailable), connect(alone) as connection, translating():
            [row] = connection.execute("SELECT pg_postmaster_start_time() AS since")
            found[row["since"]] = describe(alone)
    return list(found.values())
