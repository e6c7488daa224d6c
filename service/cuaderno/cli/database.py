"""Commands on the installation: migrate, doctor, stop."""

import typer

from cuaderno.cli.common import JsonOption, print_json, print_table, say


def migrate(as_json: JsonOption = False) -> None:
    """Bring the database's schema up to date. Opening Cuaderno does this too."""
    from cuaderno.api import maintenance

    applied = maintenance.migrate()
    if as_json:
        print_json({"applied": applied})
    else:
        say(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")


def doctor(as_json: JsonOption = False) -> None:
    """Check the database, the embedder and its stored vectors, and say how to mend what is wrong."""
    from cuaderno.api import maintenance

    checks = maintenance.doctor()
    if as_json:
        print_json(checks)
    else:
        print_table(["Check", "", "Detail"], [(c.name, "ok" if c.ok else "FAILED", c.detail) for c in checks])
    if not all(check.ok for check in checks):
        raise typer.Exit(3)


def stop() -> None:
    """Stop the private Postgres and the process behind Claude Code's hooks. They start again when needed."""
    from cuaderno.api import maintenance
    from cuaderno.integrations.claude_code import link

    if link.stop():
        say("Stopped the process behind Claude Code's hooks.")
    say("Stopped the private Postgres." if maintenance.stop() else "The private Postgres is not running.")
