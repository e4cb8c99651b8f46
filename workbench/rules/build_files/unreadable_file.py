from workbench.buildsys.kinds import is_build_file
from workbench.model import Finding, Impact, Location
from workbench.rules.api.rule import Rule
from workbench.text.paths import GPU_SUFFIXES


class UnreadableFile(Rule):
    name = "unreadable-file"
    title = "Files that cannot be read"
    explanation = "The file was not analysed, so whatever it needs is missing from this list."
    examples = ()  # an example is text, and these files are not

    def for_file(self, path: str, reason: str) -> Finding:
        """Projects from Windows often carry a UTF-16 resource header that no GPU code includes."""
        matters = path.endswith((*GPU_SUFFIXES, ".cuh")) or is_build_file(path)
        return self.finding(Location(path, 1), reason, impact=Impact.BUILD if matters else Impact.NOTE)
