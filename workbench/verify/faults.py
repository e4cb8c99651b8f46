"""What the runtime has seen go wrong, as a finding's message."""

from workbench.emulator.retarget.sites import Action
from workbench.verify.events import Fault, Kind

_MAX_CALLERS = 8
_VERBS = {Action.READ: "reads", Action.WRITE: "writes", Action.ATOMIC: "updates"}
_REGIONS = {
    Kind.OUTSIDE_ALLOCATION: "an allocation",
    Kind.OUTSIDE_SHARED_MEMORY: "shared memory",
    Kind.OUTSIDE_ARRAY: "an array",
}
_PLAIN = {
    Kind.DEADLOCK: "waits for ever: no thread can go on",
    Kind.UNWRITTEN_READ: "reads memory that was never written",
    Kind.TRAP: "traps, or fails an assertion",
    Kind.MEMORY_LIMIT: "the program allocates more than the limit of memory",
}


def _what(incident: Fault) -> str:
    kind, details, verb = incident.kind, incident.details, _VERBS.get(incident.action, "accesses")
    if kind in _REGIONS and "offset" in details:
        offset = details["offset"] - (2**64 if details["offset"] >= 2**63 else 0)
        return f"{verb} outside {_REGIONS[kind]}, at byte {offset:,} of {details['limit']:,}"
    if kind in _REGIONS:
        return f"{verb} outside any allocation, at the address {details['address']:#x}"
    if kind is Kind.USE_AFTER_FREE:
        return f"{verb} memory that has been freed"
    if kind is Kind.INACTIVE_LANE:
        return f"reads from lane {details['source']}, which {'has ended' if details['ended'] else 'is switched off'}"
    if kind is Kind.ABSENT_LANE:
        return f"names lanes in its mask ({details['mask']:#x}) that never come"
    if kind is Kind.MISSED_BARRIER:
        instead = "have ended" if details["ended"] else "wait at another"
        return f"has a barrier that {details['absent']:,} threads miss, as they {instead}"
    if kind is Kind.CRASH:
        callers = "".join(f", called from {each}" for each in incident.callers[:_MAX_CALLERS])
        return f"the program crashes on the host ({details['signal']}){callers}"
    if kind is Kind.REFUSAL:
        return f"{details['call']} is refused: {details['reason']}"
    return f"{details['what']} is not modelled" if kind is Kind.NOT_MODELLED else _PLAIN[kind]


def thread_of(block: int, thread: int, lanes: int) -> str:
    return f"block {block}, thread {thread}, lane {thread % lanes}"


def describe(incident: Fault) -> str:
    if not incident.kernel:
        return _what(incident)
    who = thread_of(incident.details["block"], incident.details["thread"], incident.lanes)
    if incident.kind is Kind.NOT_MODELLED:
        return f"{_what(incident)} (kernel {incident.kernel})"
    return f"kernel {incident.kernel} {_what(incident)} ({who})"
