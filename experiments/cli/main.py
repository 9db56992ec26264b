"""The list of commands, and how each kind of failure becomes one message and an exit status."""

import sys
import warnings
from functools import partial
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from durbar.experiments.cli import analysis, boxes, listing, starting, strategy, studies, tournament, training, viewing
from durbar.experiments.errors import BotError, InterruptedRunError, typed

BOT_FAULT, BAD_INPUT, RESUMABLE = 1, 2, 3


class _Commands(TyperGroup):
    """It keeps what was typed, which a folder notes for `durbar status`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.call_on_close(partial(typed.reset, typed.set(tuple(args))))
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    help="A self-play and strategy research lab for Ra, Rajas of the Ganges and Pre-Gunpowder Maharaja.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    studies.assess,
    tournament.run,
    tournament.league,
    tournament.status,
    analysis.report,
    analysis.analyse,
    studies.compare,
    studies.balance,
    strategy.advise,
    strategy.review,
    strategy.worth,
    viewing.replay,
    viewing.serve,
    viewing.play,
    tournament.calibrate,
    training.train,
    training.trust,
    training.adapt,
    training.exploit,
    training.self_play,
    training.tune,
    starting.new,
    listing.check,
    listing.games,
    listing.agents,
    boxes.components,
):
    app.command()(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from durbar.engine import __version__

        print(f"durbar {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """The options that come before any command."""


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except SystemExit as ending:
        if ending.code == 130:  # typer's answer to Ctrl-C
            _fail("Interrupted. Run the same command again to go on.", RESUMABLE)
        raise
    except BotError as error:
        _fail(f"Error: {error}. The games finished so far are kept.", BOT_FAULT)
    except InterruptedRunError as error:
        _fail(f"Stopped: {error}. Once that is mended, run the same command again to go on.", RESUMABLE)
    except ValueError as error:
        from durbar.engine.inputs import InputError

        if isinstance(error, InputError):
            _fail(f"Error: {error}", BAD_INPUT)
        raise


def _fail(message: str, status: int) -> NoReturn:
    from durbar.engine.inputs import printable

    print(printable(message), file=sys.stderr)
    sys.exit(status)
