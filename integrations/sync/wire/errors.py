"""The ways in which a call is refused. Anki's apps choose their message by the status alone."""


class Refusal(Exception):
    status = 400


class BadRequest(Refusal):
    pass


class WrongLogin(Refusal):
    status = 403  # The desktop app also logs out, so this must never stand for a passing problem.


class RoundEnded(Refusal):
    status = 409


class FileGone(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class UnsupportedVersion(Refusal):
    status = 501


class Busy(Refusal):
    status = 503
