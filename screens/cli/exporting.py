"""`hipwb export`."""

from pathlib import Path
from typing import Annotated

import typer

from screens.cli.machine_output import print_json
from screens.cli.opening import scanned, wait_for_analysis
from screens.cli.options import HERE, Arch, As, BuildSystem, Defines, Folder, Format, Output, Targets
from screens.cli.printing import say, show
from screens.description import description_of, unchecked_steps
from screens.words import count
from workbench.text.lists import named


def export(
    path: Folder = HERE,
    to: Annotated[str | None, typer.Option("--to", help="The new branch, in place of BRANCH-export.")] = None,
    squash: Annotated[bool, typer.Option("--squash", help="One commit, in place of one for each topic.")] = False,
    trailers: Annotated[bool, typer.Option("--trailers", help="Keep the workbench's trailers.")] = False,
    patches: Annotated[Path | None, typer.Option("--patches", help="A folder to write patches to.")] = None,
    description: Annotated[
        Path | None, typer.Option("--description", help="A file to write the description to.")
    ] = None,
    gpu_check: Annotated[
        bool, typer.Option("--gpu-check", help="Add a script that checks the results on an AMD GPU.")
    ] = False,
    arch: Arch = None,
    output: Output = Format.TEXT,
    build_system: BuildSystem = None,
    defines: Defines = None,
    targets: Targets = None,
    person: As = None,
) -> None:
    """Make a clean branch for a pull request, and print its description."""
    with scanned(path, arch=arch, build_system=build_system, configure_options=defines, targets=targets) as port:
        made = port.export(to, is_one_commit=squash, has_trailers=trailers, has_gpu_check=gpu_check)
        wait_for_analysis(port)
        file = port.save_description(text := description_of(port, made), description)
        written = port.write_patches(made, patches) if patches else []
        if output is Format.JSON:
            commits = [{"id": each.id, "subject": each.subject} for each in made.commits]
            result = {
                "branch": made.branch,
                "base": made.base,
                "commits": commits,
                "description": text,
                "patches": written,
            }
            print_json(port, [], export=result)
        else:
            show(text)
        files = f"the same files as {port.current_branch}" + f", with {made.gpu_check}" * gpu_check
        say(f"{made.branch} has {count(len(made.commits), 'commit')}, and {files}.")
        if description and file != description:
            say(f"{description} holds text that no export wrote, and is left as it is.")
        say(f"The description is in {file}." + f" The patches are in {patches}." * bool(patches))
        if made.uncommitted:
            say(f"Left out: the uncommitted edits in {named(made.uncommitted)}.")
        elif steps := unchecked_steps(port):
            say(f"It could say more after {named([f'`{each}`' for each in steps])}.")
