"""Loopback stand-ins for OpenAI's and Anthropic's APIs, which refuse the requests that those refuse.

A request that passes is answered from what came over the wire: by the server's `script` or Magallanes' rules
if it has tools, and otherwise by the next of the server's `replies`.
"""

from tests.support.providers.context import Context, Part, Refused, Reply
from tests.support.providers.server import Provider, provider

__all__ = ["Context", "Part", "Provider", "Refused", "Reply", "provider"]
