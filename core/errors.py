"""Failures that are the user's to mend. Their text is shown as it is, on pages, in the API and by commands."""


class UserError(Exception):
    pass


class InvalidInput(UserError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Conflict(UserError):
    """The request was made for a state that has changed since."""
