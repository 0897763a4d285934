"""Failures that are the user's to mend. Pages, the API and commands show their text as it is."""


class UserError(Exception):
    pass


class InvalidInput(UserError):
    def __init__(self, field: str, message: str, **details: int) -> None:
        super().__init__(message)
        self.field, self.details = field, details


class Conflict(UserError):
    """The request was made for a state that has changed since."""
