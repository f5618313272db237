"""The project's scopes, and a bit for each question that a result can depend on."""

from flake8_effects.catalog.library import Catalog
from flake8_effects.inference.scopes import FunctionScope, ModuleScope, Scope
from flake8_effects.project.sources import OUTLINE
from flake8_effects.project.tree import Question, Tree


class World:
    """Outlives edits: a scope stays the same object for as long as its text does."""

    def __init__(self, tree: Tree, catalog: Catalog) -> None:
        self.tree = tree
        self.catalog = catalog
        self._modules: dict[str, ModuleScope] = {}
        self._bits: dict[Question, int] = {}
        self._scope_bits: dict[Scope, int] = {}
        self._questions: list[Question] = []

    def bit(self, question: Question) -> int:
        bit = self._bits.get(question)
        if bit is None:
            self.tree.ask(question)
            bit = self._bits[question] = 1 << len(self._questions)
            self._questions.append(question)
        return bit

    def bits_of(self, scope: Scope) -> int:
        bits = self._scope_bits.get(scope)
        if bits is None:
            path = scope.module.path
            bits = self.bit(("unit", path, OUTLINE)) | self.bit(("unit", path, scope.unit))
            self._scope_bits[scope] = bits
        return bits

    def questions(self, mask: int) -> list[Question]:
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
        self._bits.clear()
        self._scope_bits.clear()
        self._questions.clear()

    def move_to(self, tree: Tree) -> int:
        """Look at a newer view of the project. Returns the bits of the answers that changed."""
        earlier, self.tree = self.tree, tree
        self._scope_bits.clear()
        changed = 0
        for question, bit in self._bits.items():
            if not tree.carries_over(question, earlier):
                changed |= bit
        return changed

    def module(self, path: str) -> ModuleScope:
        """Raises SourceError."""
        source = self.tree.source(path)
        digest = source.unit_digest(OUTLINE)
        module = self._modules.get(path)
        if module is None or module.digest != digest:
            module = self._modules[path] = ModuleScope(path, source.outline(), digest)
        return module

    def function(self, module: ModuleScope, key: str) -> FunctionScope:
        """An outermost function, parsed now if need be. Raises SourceError."""
        source = self.tree.source(module.path)
        digest = source.unit_digest(key)
        known = module.functions.get(key)
        if known is None or known[0] != digest:
            scope = FunctionScope(module.stubs[key][0], source.function(key), key)
            known = module.functions[key] = digest, scope
        return known[1]
