"""A function's control flow: the order of its blocks, its loops, and which values are live where."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from workbench.ir.module import Blocks


@dataclass(frozen=True)
class Loop:
    header: str
    latches: frozenset[str]
    blocks: frozenset[str]


def reachable(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    reached = set(starts)
    pending = list(reached)
    while pending:
        new = set(following(pending.pop())) - reached
        reached |= new
        pending += new
    return reached


class ControlFlow:
    """Of the blocks that the entry leads to."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks
        self.successors = {label: block[-1].successors for label, block in blocks.items()}
        self._rank = {label: rank for rank, label in enumerate(reversed(self._postorder()))}
        self.predecessors: dict[str, list[str]] = defaultdict(list)
        for label in self._rank:
            for successor in dict.fromkeys(self.successors[label]):
                self.predecessors[successor].append(label)

    def _postorder(self) -> list[str]:
        entry = next(iter(self._blocks))
        order, seen, path = [], {entry}, [(entry, reversed(self.successors[entry]))]
        while path:
            if (label := next((each for each in path[-1][1] if each not in seen), None)) is None:
                order.append(path.pop()[0])
            else:
                seen.add(label)
                path.append((label, reversed(self.successors[label])))
        return order

    @cached_property
    def loops(self) -> list[Loop]:
        """Outer ones first."""
        return [loop for header in self._rank if (loop := self._loop_at(header))]

    def _loop_at(self, header: str) -> Loop | None:
        def inner_predecessors(label: str) -> list[str]:
            return [each for each in self.predecessors[label] if self._rank[each] >= self._rank[header]]

        if not (latches := inner_predecessors(header)):
            return None
        blocks = reachable(latches, lambda label: () if label == header else inner_predecessors(label))
        return Loop(header, frozenset(latches), frozenset(blocks | {header}))

    @cached_property
    def order(self) -> list[str]:
        """Each block comes after those that lead to it other than by a latch, and each loop is in one piece."""
        headers = defaultdict(list)
        for loop in self.loops:
            for label in loop.blocks:
                headers[label].append(self._rank[loop.header])
        return sorted(self._rank, key=lambda label: (*headers[label], self._rank[label]))

    def exits_of(self, loop: Loop) -> set[str]:
        return {successor for label in loop.blocks for successor in self.successors[label]} - loop.blocks

    def is_on_every_trip(self, label: str, loop: Loop) -> bool:
        others = loop.blocks - {label}
        passed = reachable({loop.header} & others, lambda each: others.intersection(self.successors[each]))
        return passed.isdisjoint(loop.latches)

    def live_into(self, labels: Collection[str]) -> list[str]:
        """The results of instructions that are still needed on entering any of those blocks."""
        homes = {each.result: label for label in self._rank for each in self._blocks[label] if each.result}
        users = defaultdict(set)
        for label in self._rank:
            for instruction in self._blocks[label]:
                is_phi = instruction.opcode == "phi"
                for value, user in instruction.incoming if is_phi else ((each, label) for each in instruction.locals):
                    if homes.get(value, user) != user:
                        users[value].add(user)

        def is_live(value: str) -> bool:
            home = homes[value]
            live = reachable(users[value], lambda label: (each for each in self.predecessors[label] if each != home))
            return not live.isdisjoint(labels)

        return [value for value in homes if value in users and is_live(value)]
