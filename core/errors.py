"""Errors that are not bugs. Each message is written for the person who will read it."""


class RigwatchError(Exception):
    """Something that a person can put right; trying again unchanged will not help."""


class InputError(RigwatchError):
    """A file, option or value that cannot be used."""


class NotFoundError(InputError):
    """A test, cycle, channel, tag or job that does not exist."""


class StorageError(RigwatchError):
    """The home folder, or a file in it, cannot be used."""
