"""Print the server's OpenAPI schema. No request is served, so it needs no database."""

import json
from unittest.mock import Mock

from cuaderno.server.app import create_app

print(json.dumps(create_app(Mock(), per_minute=1).openapi()))
