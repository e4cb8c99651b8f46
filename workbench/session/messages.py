"""Commit messages that an upstream maintainer can read."""

import posixpath
from collections.abc import Sequence

from workbench.analysis.registry import all_rules
from workbench.buildsys.kinds import is_build_file
from workbench.model import Finding, Style
from workbench.text.changes import Change
from workbench.text.paths import is_compat
from workbench.triage.compile_check import CompileCheck, Shown
from workbench.vcs.trailers import compose_message

NATIVE_BUILD = "native-build"  # in the trailer for rules

_MAX_LISTED_FIXES = 8
_MAX_SUBJECT = 72
_SHOWN = {
    Shown.CAUSES_ERROR: "{compiler} refuses it: {words}.",
    Shown.CHANGES_CODE: "It compiles with {compiler}, to other code than before.",
    Shown.NOT_CHECKED: "Not checked with {compiler}: {words}.",
    Shown.NO_NEW_ERROR: "{compiler} finds no new error in the changed lines.",
    Shown.COMPILES: "It passes {compiler}'s checks of syntax and types.",
    Shown.SAME_PTX: "{compiler} generates the same PTX as before.",
    Shown.SAME_TEXT: "{compiler} reads the same text as before, once preprocessed.",
}


def compile_check_text(proof: CompileCheck) -> str:
    checks = (("hipcc", proof.hipcc), ("nvcc", proof.nvcc))
    said = [_SHOWN[check.shown].format(compiler=name, words=check.words[:200]) for name, check in checks if check]
    part = f"That is for {proof.checked_files} of the {proof.checked_files + proof.unchecked_files} changed files."
    return " ".join([*said, *[part] * bool(proof.checked_files and proof.unchecked_files)])


def fix_message(findings: Sequence[Finding], changes: Sequence[Change], style: Style, checked: str) -> str:
    """`checked` says what the compile checks have shown."""
    fixes = [finding.fix for finding in findings if finding.fix]
    titles = list(dict.fromkeys(fix.title for fix in fixes))
    rules = [all_rules()[name] for name in dict.fromkeys(finding.rule for finding in findings) if name]
    subject = titles[0] if len(titles) == 1 else rules[0].commit_subject(style)
    if len(rules) > 1:
        subject = (
            f"Port {posixpath.basename(changes[0].path)} to HIP"
            if len(changes) == 1
            else "Port more of the project to HIP"
        )
    is_varied = len(titles) > 1 and not all(rule.mechanical for rule in rules)
    listed = [f"- {title}" for title in titles[:_MAX_LISTED_FIXES]] if is_varied else []
    if is_varied and len(titles) > _MAX_LISTED_FIXES:
        listed.append(f"- and {len(titles) - _MAX_LISTED_FIXES} more")
    reasons = [rule.reason for rule in rules]
    return compose_message(
        subject if len(subject) <= _MAX_SUBJECT else rules[0].commit_subject(style),
        [*reasons, *dict.fromkeys(fix.look_at for fix in fixes), "\n".join(listed), checked],
        style=style,
        rules=[rule.name for rule in rules],
        findings=[finding.id for finding in findings],
    )


def native_message(changes: Sequence[Change], style: Style, targets: Sequence[str], remarks: Sequence[str]) -> str:
    """It serves the exported commit too, so it says what the build is, and not what it was."""
    files = [
        each.path
        for each in changes
        if is_build_file(each.path) and not is_compat(each.path) and "HIP" in (each.after or "")
    ]
    ways = {
        "hipcc takes the place of nvcc": [each for each in files if not each.endswith((".txt", ".cmake"))],
        "the .cu files are compiled in CMake's HIP language": [each for each in files if each.endswith("Lists.txt")][
            :1
        ],
    }
    said = [f"In {', '.join(paths)}, {way}." for way, paths in ways.items() if paths]
    if style is Style.DUAL:
        said.append("Flags and libraries that the vendors spell apart are in variables, and all others are shared.")
    nvidia = ", and NVIDIA's commands are unchanged" * (style is Style.DUAL)
    shown = (
        f"For {' and '.join(targets)}, the device code is the same as from nvcc's own commands in translation{nvidia}."
    )
    subject = "Build for AMD GPUs when USE_HIP is set" if style is Style.DUAL else "Build with HIP's compiler"
    return compose_message(subject, [" ".join(said), " ".join([shown, *remarks])], style=style, rules=[NATIVE_BUILD])


def edit_message(subject: str, finding: Finding | None) -> str:
    rules = [finding.rule] if finding and finding.rule else []
    return compose_message(subject, [], rules=rules, findings=[finding.id] if finding else [])


def revert_message(subject: str, commit: str, patch_id: str) -> str:
    return compose_message(f'Revert "{subject}"', [f"This reverts commit {commit}."], reverts=commit, undoes=patch_id)
