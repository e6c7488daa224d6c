"""The web page's files. They hold no data, so they need no token.

The page sends its token in a header and sets no cookie, so another site can't make a request in its name.
"""

from pathlib import Path

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import FileResponse

router = APIRouter()

_FOLDER = Path(__file__).parent / "web"
FILES = {"/": _FOLDER / "index.html"} | {
    f"/web/{file.relative_to(_FOLDER).as_posix()}": file for file in _FOLDER.rglob("*") if file.is_file()
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


async def _file(request: Request) -> FileResponse:
    return FileResponse(FILES[request.url.path], headers=_HEADERS)


for _path in FILES:
    router.add_api_route(_path, _file, include_in_schema=False)
