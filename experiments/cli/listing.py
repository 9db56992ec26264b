"""`durbar games`, `durbar agents` and `durbar check`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

if TYPE_CHECKING:
    from durbar.engine.inputs import Schema


def games() -> None:
    """List the games and their parameters."""
    from durbar.engine.adapter.openspiel import GAMES
    from durbar.engine.loading.registry import register_installed_games

    register_installed_games()
    for name, game in GAMES.items():
        counts = game.ruleset_type.player_counts
        players = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        _describe(name, f"{game.ruleset_type.title}, for {players} players", game.ruleset_type.parameter_type)
    echo("OpenSpiel's own games run too, such as pig(players=3) and leduc_poker, and so does yours, as module:Class.")


def agents(
    game: Annotated[str | None, Argument(help="Also list the weights of this game's heuristic.")] = None,
) -> None:
    """List the agents and their parameters."""
    from durbar.agents.registry import AGENTS, installed_agents, load_agent
    from durbar.engine import load_game

    weights = load_agent("heuristic", load_game(game)).parameters if game else {}
    for name, agent in AGENTS.items():
        _describe(name, (agent.__doc__ or "").partition("\n")[0], agent.parameter_type, has_defaults=name != "net")
    for name, reference in installed_agents().items():
        echo(f"{name}: installed, as {reference}\n")
    echo("module:factory: your own bot, made by factory(game, seat, seed, **parameters).")
    if weights:
        echo(f"\nThe weights of heuristic in {game}:\n" + "\n".join(f"  {k}={v}" for k, v in weights.items()))


def check(
    game: Annotated[str, Argument(help='Such as "my_game:MyGame(players=3)".')],
    games: Annotated[int, Option(help="Random games to check it on.")] = 20,
    seed: Annotated[int, Option(help="For other random games.")] = 0,
) -> None:
    """Check that a game keeps to what Durbar and OpenSpiel ask of it, and explain each failure."""
    from durbar.engine.inputs import InputError, printable
    from durbar.experiments.studies import checking

    found = checking.check(game, games, seed)
    for claim, passed, failure, note in found.itertuples():
        echo(f"{'ok    ' if passed else 'FAILED'}  {claim}")
        for line in (f"Note: {note}" if note else failure).splitlines():
            echo(f"          {printable(line)}")
    if failed := (~found["passed"]).sum():
        raise InputError(f"{game} failed {failed} of the {len(found)} checks that could be run")
    echo(f"{game} passed all {len(found)} checks. They cannot tell whether its rules are the ones that you meant.")


def _describe(name: str, summary: str, parameters: "type[Schema]", has_defaults: bool = True) -> None:
    echo(f"{name}: {summary}")
    for key, field in parameters.model_fields.items():
        default = "" if field.default in (None, "") or not has_defaults else f"={str(field.default).lower()}"
        echo(f"  {key + default:<24} {field.description or ''}")
    echo()
