"""The route that consolidates a thread and leaves it open."""

from fastapi import APIRouter

from cuaderno.server.shared import TheThread
from cuaderno.types import Consolidation

router = APIRouter(prefix="/threads", tags=["threads"])


@router.post("/{name}/consolidate")
def consolidate(thread: TheThread, dry_run: bool = False) -> Consolidation:
    """Promote what is new in the notebook, and leave the thread open."""
    return thread.consolidate(dry_run=dry_run)
