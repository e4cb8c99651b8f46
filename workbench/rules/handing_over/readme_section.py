import re

from workbench.buildsys.project import Project
from workbench.cxx.tokens import SourceFile
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.offer_rule import PORTED_MAKEFILE, OfferRule, readme_of
from workbench.rules.api.rule import Example
from workbench.text.redaction import redactor_of

_TITLE = "Say in the README how to build for AMD GPUs"
_HEADING = "Building for AMD GPUs"
_CLOSING_SECTION = re.compile(r"(?im)^(#+) +(?:licen[cs]e|citation|citing|references|acknowledg|authors?\b|contribut)")


class ReadmeSection(OfferRule):
    name = "readme-section"
    title = "The README's section on AMD"
    commit_title = _TITLE
    explanation = "The AMD build is behind a switch, which nobody finds unless the README names it."
    examples = (
        Example(
            "Before the licence",
            "int main() {}\n",
            files={"Makefile": PORTED_MAKEFILE, "README.md": "# Tool\n\n## Licence # <- here\n\nMIT\n"},
            becomes="    make USE_HIP=1 HIP_ARCH=gfx90a\n",
            only_hip=True,
        ),
        Example("Not ported yet", "int main() {}\n", files={"README.md": "# Tool\n"}),
    )

    def offer(self, project: Project, context: Context) -> Finding | None:
        project.options = context.verified_with.configure_options
        readme, commands = readme_of(project.folder, context), project.instructions(context.targets, context.style)
        if not (readme and commands) or re.search(r"USE_HIP|HIP_ARCH|ROCM_ARCH", readme.text):
            return None
        closing = _CLOSING_SECTION.search(readme.text) if readme.path.endswith(".md") else None
        commands = redactor_of(context.tree, project.folder, project.options).command(commands)
        section = _section(readme, commands, closing[1] if closing else "##")
        gap = "" if readme.text.endswith(2 * readme.newline) else "\n"
        at = closing.start() if closing else len(readme.text)
        edit = readme.insert_lines(at, f"{section}\n" if closing else gap + section)
        fix = Fix(_TITLE, Safety.REVIEW, (edit,), look_at="Move it to where the README tells how to build.")
        location = readme.location(at if closing else max(at - 1, 0))
        return self.finding(location, "the README does not say how to build for AMD GPUs", fix)


def _section(readme: SourceFile, commands: str, level: str) -> str:
    heading = f"{level} {_HEADING}" if readme.path.endswith(".md") else f"{_HEADING}\n{'-' * len(_HEADING)}"
    colon = "::" if readme.path.endswith(".rst") else ":"
    indented = "".join(f"    {line}\n" for line in commands.split("\n"))
    return f"{heading}\n\nInstall ROCm, and name your GPU's target as rocminfo shows it{colon}\n\n{indented}"
