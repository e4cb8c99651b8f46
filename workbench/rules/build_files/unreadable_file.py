from workbench.model import Finding, Impact, Location
from workbench.rules.api.rule import Example, Rule
from workbench.text.paths import GPU_SUFFIXES


class UnreadableFile(Rule):
    name = "unreadable-file"
    title = "Files that cannot be read"
    explanation = "The file was not analysed, so whatever it needs is missing from this list."
    # An example is text, so none can show a file that this rule finds.
    examples = (Example("Text beyond ASCII", '// Größe in µm\nconst char *unit = "µm";\n'),)

    def for_file(self, path: str, reason: str, *, is_build_file: bool) -> Finding:
        """Projects from Windows often carry a UTF-16 resource header that no GPU code includes."""
        matters = path.endswith((*GPU_SUFFIXES, ".cuh")) or is_build_file
        return self.finding(Location(path, 1), reason, impact=Impact.BUILD if matters else Impact.NOTE)
