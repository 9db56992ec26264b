"""The ways a run can end early, besides an `InputError` and Ctrl-C."""


class BotError(RuntimeError):
    """A user's bot raised, played an illegal move, hung or crashed. The games finished before that are kept."""


class InterruptedRunError(RuntimeError):
    """The run cannot go on for now, for want of workers or disk space. The same command will resume it."""
