"""Playing a league's matches, each as an ordinary run in a subfolder."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count

from durbar.agents.kinds.custom import UsersAgent
from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError
from durbar.engine.inputs.checksums import checksum
from durbar.engine.loading.opened import combine
from durbar.experiments.analysis import tables
from durbar.experiments.errors import BotError
from durbar.experiments.hosting import trust
from durbar.experiments.hosting.shipping import is_in_script, load_entrant
from durbar.experiments.leaderboard.book import BOOK, FORMAT_VERSION, Book, Match
from durbar.experiments.leaderboard.entries import Entry, Newcomer, can_share_a_process
from durbar.experiments.storage.files import DamageError, read_inside, temporary_beside
from durbar.experiments.storage.identity import Identity, agent_identity
from durbar.experiments.storage.records import MANIFEST
from durbar.experiments.storage.runs import Run
from durbar.experiments.studies.study import Say, Study, game_of
from durbar.experiments.tournament.config import AgentEntry
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.runner import play
from durbar.experiments.wording import words


def _module(identity: Identity) -> str:
    return identity.sources[0].module


class Matches:
    def __init__(self, study: Study, book: Book, base: Experiment, consent: trust.Consent, say: Say) -> None:
        """`base` is a tournament of the league's game, in which each match seats its own agents."""
        self.study, self.book, self.base, self.consent, self.say = study, book, base, consent, say
        self.root = study.folder.path
        self.played = 0  # games
        self.obstacles: dict[str, str] = {}  # by name: why an entry cannot play now, or nothing if it can
        self._added: dict[str, Identity] = {}  # by name

    def save(self) -> None:
        self.study.folder.write_json(BOOK, self.book.stored(), FORMAT_VERSION)

    def admit(self, newcomer: Newcomer) -> Entry:
        """Its entry, which is an old one if the agent has not changed."""
        book = self.book
        entry = next((old for old in book.entries if old.is_same_as(newcomer.entry)), None)
        if entry is None:
            entry = newcomer.entry
            book.entries = [old for old in book.entries if old.typed != entry.typed or self._counts(old)]
            names = (entry.typed if number == 1 else f"{entry.typed} #{number}" for number in count(1))
            taken = {old.name for old in book.entries}
            entry.entrant = replace(entry.entrant, name=next(name for name in names if name not in taken))
            book.entries.append(entry)
        for path, data in newcomer.files.items():
            if not (self.root / path).is_file() or (self.root / path).read_bytes() != data:
                self.study.folder.write(path, data)
        entry.checksums = newcomer.entry.checksums
        entry.entrant = replace(newcomer.entry.entrant, name=entry.name)  # its files may lie elsewhere by now
        trust.remember_run(self.base.variants, newcomer.files)
        self._added[entry.name], self.obstacles[entry.name] = newcomer.identity, ""
        return entry

    def _counts(self, entry: Entry) -> bool:
        """One that has played no game gives way to the next of its name, and so do its plans."""
        if self.book.games_of(entry.name):
            return True
        for match in self.book.matches:
            match.names = [] if entry.name in match.names else match.names
        return False

    def place(self, entry: Entry) -> None:
        """Play the games that it lacks."""
        while match := self._next_match(entry):
            self.save()
            self.say(f"{entry.name}: {words.count(match.games, 'game')} against {words.listed(match.names[1:])}.")
            try:
                self.play(match)
            except BotError as error:
                if error.agent == entry.name or error.agent in self._added:
                    raise
                self.obstacles[error.agent] = f"it was at fault: {error}"
        entry.is_placed = True
        self.save()

    def _next_match(self, entry: Entry) -> Match | None:
        """One that was cut short goes on, if all its agents can."""
        book = self.book
        candidates, most = book.candidates(entry)
        if not (games := book.games_for_next_match(entry, len(candidates) > 1)):
            return None
        for match in book.matches:
            is_waiting = not match.leads and match.names[:1] == [entry.name] and match.games <= games
            if is_waiting and not any(self.obstacle(book.entry(name)) for name in match.names):
                return match
        table, most = [entry], min(most, max(1, games // self.base.variants[0].players))
        for other in candidates:
            if len(table) <= most and not self.obstacle(other) and self._fits(other, table):
                table.append(other)
        if len(table) == 1:
            return None
        book.matches.append(Match(len(book.matches), [one.name for one in table], games))
        return book.matches[-1]

    def _fits(self, entry: Entry, table: Iterable[Entry]) -> bool:
        with_code = [other for other in table if other.entrant.origin and entry.entrant.origin]
        return all(can_share_a_process(self._files(entry), self._files(other)) for other in with_code)

    def obstacle(self, entry: Entry) -> str:
        if entry.name not in self.obstacles:
            try:
                files = self._files(entry)
            except DamageError as error:
                self.obstacles[entry.name] = f"{error.path} {error.state}"
            else:
                variant = replace(self.base.variants[0], agents=[entry.entrant])
                vouched = trust.vouch(variant, True, self.base.files | files, self.root, self.consent)
                (entry.entrant,) = vouched.agents
                entry.prefer_copies(self.root)
                self.obstacles[entry.name] = entry.obstacle(self.root) or self._fails_to_load(entry)
        return self.obstacles[entry.name]

    def _fails_to_load(self, entry: Entry) -> str:
        """Code that is installed, or in a notebook, has no copy."""
        if is_in_script(entry.entrant) and self.study.workers != 0:
            return "workers cannot import it from a script"
        try:
            agent = load_entrant(entry.entrant, game_of(self.base).game, self.root)
        except InputError as error:
            return str(error)
        if isinstance(agent, UsersAgent) and not entry.entrant.origin:
            return "" if agent_identity(agent).sources[0].hash == entry.entrant.source_hash else "its code has changed"
        return ""

    def _files(self, entry: Entry) -> dict[str, bytes]:
        files = {path: read_inside(self.root, path) for path in entry.checksums}
        if damaged := [path for path, data in files.items() if checksum(data) != entry.checksums[path]]:
            raise DamageError(self.root / damaged[0], "is damaged")
        return files

    def play(self, match: Match) -> None:
        entries, folder = list(map(self.book.entry, match.names)), self.root / match.folder
        founders = self._founders(entries[1:])
        experiment = self._experiment(match, entries, founders.values())
        self.played += play(experiment, folder, self.study.workers, self.study.address).played
        run = Run(folder)
        match.conclude(run.results(tables.COLUMNS), run.times())
        if entries[0].name in self._added:
            combine(entries[0].data, run.data.get(entries[0].entrant.spec, {}))
        for name, identity in founders.items():
            # Reading is noted by module, so leave out what a tablemate from that module names in a parameter.
            kin = [one for one in experiment.identities if one.sources and _module(one) == _module(identity)]
            shared = set.intersection(*(set(run.data.get(one.spec, {})) for one in kin))
            combine(self.book.entry(name).data, {key: run.data[identity.spec][key] for key in shared})
        for path in (path for entry in entries for path in entry.checksums):
            with suppress(OSError):  # a network is stored once, however many matches it plays
                os.link(self.root / path, link := temporary_beside(folder / MANIFEST))
                link.replace(folder / path)
                link.unlink(missing_ok=True)

    def _founders(self, opponents: list[Entry]) -> dict[str, Identity]:
        """The users' bots that had nobody to play when they were added, so that what they read is not yet known."""
        newcomers, found = {match.names[0] for match in self.book.finished}, {}
        for entrant in (entry.entrant for entry in opponents if entry.name not in newcomers):
            if entrant.source_hash and len(entrant.folders(self.root)) != 1:  # it does not run from its copy
                identity = agent_identity(load_entrant(entrant, game_of(self.base).game, self.root))
                found[entrant.name] = replace(identity, named={})  # which its entry has already
        return found

    def _experiment(self, match: Match, entries: list[Entry], founders: Iterable[Identity]) -> Experiment:
        entrants = [entry.entrant for entry in entries]
        settings = {
            "agents": [AgentEntry(spec=one.spec, name=one.name[-200:]) for one in entrants],
            "games": match.games,
            "seed": scramble(self.book.seed, match.number) % 2**63,
            "schedule": "gauntlet",
        }
        variant = replace(self.base.variants[0], agents=entrants, listed=list(range(len(entrants))))
        files = self.base.files | {path: data for entry in entries for path, data in self._files(entry).items()}
        identities = [*self.base.identities, *founders, *filter(None, [self._added.get(match.names[0])])]
        return Experiment(self.base.config.model_copy(update=settings), [variant], files, identities)

    def mend(self) -> None:
        """Play again whatever games are damaged or missing."""
        for match in self.book.finished:
            with suppress(InputError):
                if not Run(self.root / match.folder).survey():
                    continue
            for name in match.names:
                if obstacle := self.obstacle(self.book.entry(name)):
                    mend = f"restore it, since {name} cannot play again ({obstacle})"
                    raise DamageError(self.root / match.folder, "is damaged or missing", mend)
            self.play(match)
