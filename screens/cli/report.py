"""`hipwb report`: the port so far, in Markdown."""

import re
from collections import Counter
from collections.abc import Iterator

from screens.cli.printing import tally
from screens.words import fix_kind
from workbench.port import Port
from workbench.rules.registry import all_rules

_MAX_ROWS = 50


def _text(text: object) -> str:
    return re.sub(r"([\\`*_<>\[\]|])", r"\\\1", str(text))


def report_lines(port: Port) -> Iterator[str]:
    findings = port.findings()
    yield f"# HIP port of {_text(port.scope or port.repository.root.name)}\n"
    yield f"Style: {port.style}. {tally(findings)}. The workbench compiles code and never runs it.\n"
    if standing := [commit for commit in reversed(port.commits) if commit.is_standing]:
        yield "## Commits\n"
        yield from (f"- {commit.id[:7]} {_text(commit.subject)}" for commit in standing)
        yield ""
    if findings:
        yield "## Open\n\n| what | fix | findings |\n|---|---|---|"
        for (rule, kind), number in Counter((each.rule or "", fix_kind(each)) for each in findings).items():
            yield f"| {_text(all_rules()[rule].title)} | {kind} | {number} |"
        yield ""
    if manual := [finding for finding in findings if not finding.fix]:
        yield "## For a person\n"
        yield from (f"- {_text(finding.location)}: {_text(finding.message)}" for finding in manual[:_MAX_ROWS])
        yield f"- and {len(manual) - _MAX_ROWS} more\n" if len(manual) > _MAX_ROWS else ""
    if rejected := port.rejected():
        yield "## Rejected\n"
        for finding in rejected:
            reason = port.decisions.rejected[finding.id].text
            yield f"- {_text(finding.location)}: {_text(finding.message)}: {_text(reason)}"
