"""The visitor that lowers a whole tree. Importing this imports LibCST."""

from flake8_effects.syntax.blocks import BlockVisitor
from flake8_effects.syntax.comprehensions import ComprehensionVisitor
from flake8_effects.syntax.definitions import DefinitionVisitor
from flake8_effects.syntax.expressions import ExpressionVisitor
from flake8_effects.syntax.patterns import PatternVisitor
from flake8_effects.syntax.statements import StatementVisitor
from flake8_effects.syntax.strings import StringVisitor


class FrontEnd(
    BlockVisitor,
    ComprehensionVisitor,
    DefinitionVisitor,
    ExpressionVisitor,
    PatternVisitor,
    StatementVisitor,
    StringVisitor,
):
    """After `module.visit(front_end)`, `statement_forms` holds the module's statements."""
