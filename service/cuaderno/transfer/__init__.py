"""Export and import: a scope as JSON Lines, and the items of a stock `PostgresStore`."""
