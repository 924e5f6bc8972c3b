"""The failures that are the input's and not the program's."""


class InputError(Exception):
    """A wrong call or an unusable file. The message names the place, the cause and the cure."""


class NotApplicable(Exception):
    """A check cannot say anything about this treebank. The message gives the reason."""


class Unmet(Exception):
    """A check fails, though at no place. The message gives the reason."""
