"""`firmy ui`"""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes
from ..shared_options import StoreLocation

DEMO_FOLDER = Path("firmy-demo")


def ui(
    demo: Annotated[bool, typer.Option("--demo", help="Use invented companies, and a store of their own.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the link in the browser.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default="any free one")] = 0,
    store: StoreLocation = None,
) -> None:
    """Crawl, check and download companies in the browser."""
    import signal
    import webbrowser
    from contextlib import ExitStack
    from threading import Thread

    from ...demo.world import demo_world
    from ...web.app.server import opened_app

    if demo and store:
        raise FirmyError(f"The demo keeps its own store in {DEMO_FOLDER}, so --demo cannot go with --store.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # ends the app as tidily as Ctrl-C
    with ExitStack() as stack:
        world = stack.enter_context(demo_world(DEMO_FOLDER)) if demo else None
        link, serve = stack.enter_context(opened_app(str(DEMO_FOLDER / "app.sqlite") if demo else store, port, world))
        typer.echo(link)
        print_notes(["The app is at this link. Ctrl-C ends it and stops its crawls, which can be continued later."])
        if browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()  # some browsers return only when closed
        serve()
