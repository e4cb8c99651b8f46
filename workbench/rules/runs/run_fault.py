from workbench.model import Impact
from workbench.rules.api.rule import Example, Rule


class RunFault(Rule):
    name = "run-fault"
    title = "Faults that a GPU hides"
    impact = Impact.WRONG_RESULT
    explanation = (
        "A run on the CPU saw this happen. On a GPU such a fault may go unseen, and its effect may change with the "
        "model, the driver and what ran before.\n\nIt is only a note where the results were the same in spite of it."
    )
    examples = (Example("A project that has not been run", "__global__ void idle() {}\n"),)
