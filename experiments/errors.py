"""The ways a run can end early, besides an `InputError` and Ctrl-C, and the command that would go on."""

from contextvars import ContextVar

typed: ContextVar[tuple[str, ...]] = ContextVar("typed", default=())  # what followed `durbar`; nothing from Python


class BotError(RuntimeError):
    """A user's bot raised, played an illegal move, hung or crashed. The games finished before that are kept."""

    agent = ""  # its name in the run

    def __str__(self) -> str:
        from durbar.engine.inputs import printable  # here, so that `durbar --help` need not load it

        return printable(super().__str__())


class InterruptedRunError(RuntimeError):
    """The run cannot go on for now, for want of workers or disk space. The same command will resume it."""
