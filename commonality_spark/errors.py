"""The error users can fix."""


class InputError(Exception):
    """The input or the settings are wrong. The message names the cause and the cure."""
