"""The one exception that is shown to users without a traceback."""


class FirmyError(Exception):
    """An error that the user can fix. Its message names the cause and, where possible, what to do next."""
