"""Who else has this checkout open, and where they are. Each app keeps one small file: there is no server."""

import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from workbench.storage.shared_files import read_record, write_record


@dataclass(frozen=True)
class Cursor:
    """Where the cursor is in the list of findings, and what the list shows."""

    key: str = ""
    label: str = ""
    filter: str = ""
    by_file: bool = False
    toggled: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Person:
    instance: str  # the host and the process
    author: str
    scope: str
    cursor: Cursor = field(default_factory=Cursor)
    follows: str = ""  # an instance

    @property
    def is_here(self) -> bool:
        host, _, process = self.instance.rpartition("-")
        try:
            if host == socket.gethostname():
                os.kill(int(process), 0)
        except (ProcessLookupError, ValueError):
            return False
        except PermissionError:  # another account's
            pass
        return True


@dataclass(frozen=True)
class Company:
    me: Person
    others: list[Person]
    leader: Person | None  # the one whom this person follows


class Presence:
    def __init__(self, folder: Path, author: str, scope: str) -> None:
        self._folder = folder
        self.me = Person(f"{socket.gethostname()}-{os.getpid()}", author, scope)
        self.others: list[Person] = []
        self._has_arrived = False

    def _everyone_else(self) -> list[Person]:
        """The latest to have moved comes last."""
        found = []
        for path in self._folder.glob("[!.]*.json"):
            with suppress(OSError, TypeError, KeyError):
                record = read_record(path) or {}
                person = Person(
                    path.stem, record["author"], record["scope"], Cursor(**record["place"]), record["follows"]
                )
                found.append((path.stat().st_mtime_ns, person))
        return [person for _, person in sorted(found, key=lambda pair: pair[0]) if person.instance != self.me.instance]

    def arrive(self) -> Cursor | None:
        """Returns where this person was, if an earlier app of theirs did not quit in good order."""
        own = [each for each in self._everyone_else() if (each.author, each.scope) == (self.me.author, self.me.scope)]
        self._has_arrived = True
        self.me = replace(self.me, cursor=own[-1].cursor) if own else self.me
        self._write()
        for person in own:
            if not person.is_here:
                self._remove(person)
        self.look()
        return own[-1].cursor if own else None

    def look(self) -> None:
        self.others = sorted((each for each in self._everyone_else() if each.is_here), key=lambda each: each.instance)
        if self.me.follows and self.leader is None:
            self.follow(None)

    @property
    def leader(self) -> Person | None:
        return next((each for each in self.others if each.instance == self.me.follows), None)

    @property
    def company(self) -> Company:
        return Company(self.me, self.others, self.leader)

    @property
    def partners(self) -> list[str]:
        """Those whom this person follows, or who follow them."""
        paired = (each for each in self.others if each.instance == self.me.follows or each.follows == self.me.instance)
        return sorted({each.author for each in paired} - {self.me.author})

    def follow(self, person: Person | None) -> None:
        self._become(replace(self.me, follows=person.instance if person else ""))

    def move_to(self, cursor: Cursor, scope: str) -> None:
        self._become(replace(self.me, cursor=cursor, scope=scope))

    def _become(self, me: Person) -> None:
        if me != self.me:
            self.me = me
            self._write()

    def _write(self) -> None:
        me = self.me
        if self._has_arrived:
            with suppress(OSError):  # a checkout that is read-only can still be browsed
                stored = {"seat": me.instance, "author": me.author, "scope": me.scope, "follows": me.follows}
                write_record(self._folder / f"{me.instance}.json", **stored, place=asdict(me.cursor))

    def _remove(self, person: Person) -> None:
        with suppress(OSError):
            (self._folder / f"{person.instance}.json").unlink()

    def leave(self) -> None:
        self._has_arrived = False
        self._remove(self.me)
