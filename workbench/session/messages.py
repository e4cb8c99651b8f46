"""Commit messages that an upstream maintainer can read."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence

from workbench.analysis.registry import all_rules
from workbench.buildsys.cmake.project import CMakeProject
from workbench.buildsys.make.project import MakeProject
from workbench.model import Finding, Style
from workbench.text.changes import Change
from workbench.text.lists import named
from workbench.text.paths import is_compat
from workbench.triage.compile_check import CompileCheck, Shown
from workbench.vcs.trailers import compose_message

NATIVE_BUILD = "native-build"  # in the trailer for rules

_MAX_LISTED = 8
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


def subject_for_files(paths: Sequence[str]) -> str:
    """For fixes of several kinds."""
    names = list(dict.fromkeys(map(posixpath.basename, paths))) or ["the headers"]
    subjects = (f"Port {named(names, count)} to HIP" for count in (3, 2, 1))
    return next((each for each in subjects if len(each) <= _MAX_SUBJECT), f"Port {len(names)} files to HIP")


def _what_was_found(findings: Sequence[Finding], public: Callable[[str], str]) -> str:
    """A list, with an item for each cause and its files. Renames are one item."""
    rules, renames, places = all_rules(), dict[str, None](), defaultdict[str, dict[str, None]](dict)
    for finding in findings:
        if finding.rule and rules[finding.rule].mechanical:
            renames[finding.message] = None
        else:
            places[finding.message].update({finding.location.path: None} if finding.location else {})
    items = [f"{named(list(paths), 3)}: {message}".removeprefix(": ") for message, paths in places.items()]
    items[_MAX_LISTED:] = [f"and {len(items) - _MAX_LISTED} more"] * (len(items) > _MAX_LISTED)
    items += [named(list(renames), _MAX_LISTED)] * bool(renames)
    return "\n".join(f"- {public(' '.join(each.split()))}" for each in items)


def fix_message(findings: Sequence[Finding], style: Style, checked: str, public: Callable[[str], str]) -> str:
    """`checked` says what the compile checks have shown, and `public` takes what is local out of a text."""
    fixes = [finding.fix for finding in findings if finding.fix]
    titles = list(dict.fromkeys(fix.title for fix in fixes))
    cautions = dict.fromkeys(fix.look_at for fix in fixes)
    rules = [all_rules()[name] for name in dict.fromkeys(finding.rule for finding in findings) if name]
    subject = titles[0] if len(titles) == 1 and len(titles[0]) <= _MAX_SUBJECT else rules[0].commit_subject(style)
    if len(rules) > 1:
        subject = subject_for_files([each.location.path for each in findings if each.location])
    return compose_message(
        subject,
        [_what_was_found(findings, public), *map(public, cautions), public(checked)],
        style=style,
        rules=[rule.name for rule in rules],
        findings=[finding.id for finding in findings],
    )


def native_message(changes: Sequence[Change], style: Style, targets: Sequence[str], remarks: Sequence[str]) -> str:
    """It serves the exported commit too, so it says what the build is, and not what it was."""
    files = [each.path for each in changes if not is_compat(each.path) and "HIP" in (each.after or "")]
    said = [
        f"In {named(own, 4)}, hipcc takes the place of nvcc."
        for own in [[each for each in files if MakeProject.is_build_file(each)]]
        if own
    ]
    said += ["CMake compiles the .cu files in its own HIP language."] * any(map(CMakeProject.is_build_file, files))
    if style is Style.DUAL:
        said.append(
            "Flags and libraries that the vendors spell differently are in variables, and all others are shared."
        )
    nvidia = ", and NVIDIA's commands are unchanged" * (style is Style.DUAL)
    shown = (
        f"For {' and '.join(targets)}, the device code is the same as when nvcc's own commands are translated{nvidia}."
    )
    subject = "Build for AMD GPUs when USE_HIP is set" if style is Style.DUAL else "Build with HIP's compiler"
    return compose_message(subject, [" ".join(said), " ".join([shown, *remarks])], style=style, rules=[NATIVE_BUILD])


def edit_message(subject: str, finding: Finding | None) -> str:
    rules = [finding.rule] if finding and finding.rule else []
    return compose_message(subject, [], rules=rules, findings=[finding.id] if finding else [])


def revert_message(subject: str, commit: str, patch_id: str) -> str:
    return compose_message(f'Revert "{subject}"', [f"This reverts commit {commit}."], reverts=commit, undoes=patch_id)
