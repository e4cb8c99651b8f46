"""Writes docs/rules.md from the rules' own explanations and examples."""

from pathlib import Path

from screens.reference import rule_page
from workbench.analysis.registry import all_rules

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
INTRODUCTION = """# Rules

`make docs` writes this page from the rules themselves, and every example on it is a test. The comment `<- here`
marks the line of a finding. `hipwb explain RULE` prints one entry.

| rule | about | impact |
|---|---|---|
"""


def reference() -> str:
    rules = sorted(all_rules().values(), key=lambda rule: rule.name)
    index = "".join(f"| [{rule.name}](#{rule.name}) | {rule.title} | {rule.impact} |\n" for rule in rules)
    return "\n".join([INTRODUCTION + index, *map(rule_page, rules)])


if __name__ == "__main__":
    PAGE.write_text(reference())
