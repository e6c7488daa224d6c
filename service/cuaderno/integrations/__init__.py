"""Cuaderno for other programs' agents."""
