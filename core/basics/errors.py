"""The errors that the user can correct. Pages, the API and commands show their messages unchanged."""


class UserError(Exception):
    pass


class InvalidInput(UserError):
    def __init__(self, field: str, message: str, **details: int) -> None:
        super().__init__(message)
        self.field, self.details = field, details


class Conflict(UserError):
    """Raised when a request conflicts with the current data, for example because the data has changed."""
