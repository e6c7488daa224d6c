from tests.client.serving import address, served, served_url  # noqa: F401
