import re
from collections.abc import Iterator

from workbench.cxx.tokens import SourceFile, word
from workbench.model import Finding, Fix, Safety
from workbench.rules.api.context import Context
from workbench.rules.api.rule import Example, Rule

_RUN_TOGETHER = re.compile(rf"{word('operator')}\s*<<(?=<)")


class OperatorAsLaunch(Rule):
    name = "operator-as-launch"
    title = "operator<< read as a launch"
    commit_title = "Put a space between operator<< and its template arguments"
    keywords = ("operator",)
    symptom = r"expected|friend|template"
    explanation = "hipcc compiles every file as HIP, where `<<<` opens a kernel launch, even behind `operator`."
    examples = (
        Example(
            "A friend that is a template's specialization",
            """
            template <class T> struct Box;
            template <class T> int operator<<(int, const Box<T> &);
            template <class T> struct Box { friend int operator<<<T>(int, const Box &); }; // <- here
            """,
            becomes="operator<< <T>(",
        ),
        Example("A plain one", "struct Log { Log &operator<<(int); };\n"),
    )

    def in_source(self, source: SourceFile, context: Context) -> Iterator[Finding]:
        for found in _RUN_TOGETHER.finditer(source.code):
            fix = Fix(self.commit_title, Safety.SAFE, (source.edit(found.end(), found.end(), " "),))
            yield self.finding(source.location(found.start()), "`operator<<<` is read as a kernel launch", fix)
