"""The project's scopes, and a number for each question that a result can depend on."""

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.symbols.scopes import FunctionScope, ModuleScope, Scope
from flake8_effects.project.questions import AnyQuestion, UnitDigest
from flake8_effects.project.sources import OUTLINE
from flake8_effects.project.tree import Tree


class Program:
    """Outlives edits: a scope stays the same object for as long as its text does."""

    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        self.tree = tree
        self.catalog = catalog
        self._modules: dict[str, ModuleScope] = {}
        self._numbers: dict[AnyQuestion, int] = {}
        self._scope_questions: dict[Scope, tuple[int, int]] = {}
        self._questions: list[AnyQuestion] = []
        self.numbering = 0  # how often the numbers have started again

    def number(self, question: AnyQuestion) -> int:
        number = self._numbers.get(question)
        if number is None:
            self.tree.ask(question)
            number = self._numbers[question] = len(self._questions)
            self._questions.append(question)
        return number

    def questions_of(self, scope: Scope) -> tuple[int, int]:
        """What any use of a scope's forms depends on."""
        numbers = self._scope_questions.get(scope)
        if numbers is None:
            outline, own = (UnitDigest(scope.module.path, key) for key in (OUTLINE, scope.unit))
            numbers = self._scope_questions[scope] = self.number(outline), self.number(own)
        return numbers

    def questions(self, mask: int) -> list[AnyQuestion]:
        digits, found = bin(mask)[:1:-1], []
        index = digits.find("1")
        while index >= 0:
            found.append(self._questions[index])
            index = digits.find("1", index + 1)
        return found

    @property
    def question_count(self) -> int:
        return len(self._questions)

    def forget_questions(self) -> None:
        self._numbers.clear()
        self._scope_questions.clear()
        self._questions.clear()
        self.numbering += 1

    def move_to(self, tree: Tree) -> set[int]:
        """Look at a newer view of the project. Returns the questions whose answers changed."""
        earlier, self.tree = self.tree, tree
        self._scope_questions.clear()
        return {n for n, each in enumerate(self._questions) if not tree.carries_over(each, earlier)}

    def module(self, path: str) -> ModuleScope:
        """Raises SourceError."""
        source = self.tree.source(path)
        digest = source.unit_digest(OUTLINE)
        module, package = self._modules.get(path), self.tree.package_of(path)
        if module is None or (module.digest, module.package) != (digest, package):
            module = self._modules[path] = ModuleScope(path, source.outline(), digest, package)
        return module

    def function(self, module: ModuleScope, key: str) -> FunctionScope:
        """An outermost function, parsed now if need be. Raises SourceError."""
        source = self.tree.source(module.path)
        digest = source.unit_digest(key)
        known = module.functions.get(key)
        if known is None or known[0] != digest:
            scope = FunctionScope(module.stubs[key].scope, source.function(key), key)
            known = module.functions[key] = digest, scope
        return known[1]
