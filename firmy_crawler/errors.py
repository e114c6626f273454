"""The one exception that is shown to users without a traceback."""


class FirmyError(Exception):
    """Something that the user can mend. The message names the cause and, where there is one, the way on."""
