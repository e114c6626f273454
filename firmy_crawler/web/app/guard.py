"""Lets only the person who has the app's link use it: no other user of the machine, and no website in their browser."""

from hmac import compare_digest

from flask import Flask, Response, abort, request

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page states the rest of its policy itself
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the key is in the address
    "X-Content-Type-Options": "nosniff",
}
WITHOUT_KEY = (
    "Otevřete celý odkaz, který vypsal příkaz `firmy ui`, i s klíčem.\n"
    "Open the whole link that `firmy ui` printed, with its key."
)


def guard(app: Flask, host: str, key: str) -> None:
    """The key goes with every request. A cookie would also go to every other port of this machine."""

    @app.before_request
    def refuse_strangers() -> None:
        if request.headers.get("Host") != host or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, f"This app answers only at http://{host}, and only to its own page.")
        if not compare_digest(request.args.get("key", "").encode(), key.encode()):
            abort(403, WITHOUT_KEY)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
