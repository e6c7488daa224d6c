"""People's private notes on messages. No folder that builds a model's input may import this one."""
