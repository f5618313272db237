"""What an analysis may ask of a project. Asking again and comparing shows what has gone stale."""

from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from flake8_effects.project.mentions import Way, imports

if TYPE_CHECKING:
    from flake8_effects.project.tree import Tree

Answer_co = TypeVar("Answer_co", covariant=True)


class Question(Struct, Generic[Answer_co], frozen=True, gc=False):
    """Its fields and its answer are plain JSON, so that both can be kept in the cache."""

    def answer(self, tree: "Tree") -> Answer_co:
        raise NotImplementedError


class FileQuestion(Question[Answer_co], frozen=True):
    """The content of one file, or of one installed package, settles the answer."""

    path: str


class UnitDigest(FileQuestion[str], frozen=True):
    """The digest of an outermost function, or of the outline."""

    key: str

    def answer(self, tree: "Tree") -> str:
        return tree.source(self.path).unit_digest(self.key)


class UnitsMentioning(FileQuestion[list[str]], frozen=True):
    way: Way
    name: str

    def answer(self, tree: "Tree") -> list[str]:
        return tree.units_mentioning(tree.source(self.path), self.way, self.name)


class NamesMentioned(FileQuestion[str], frozen=True):
    """With a space on each side of each name."""

    way: Way

    def answer(self, tree: "Tree") -> str:
        return tree.mentioned(self.way, tree.source(self.path))


class DecoratorNames(FileQuestion[list[str]], frozen=True):
    key: str

    def answer(self, tree: "Tree") -> list[str]:
        source = tree.source(self.path)
        unit = None if source.error else source.layout["units"].get(self.key)
        return unit["decorators"] if unit else []


class FilesMentioning(Question[list[str]], frozen=True):
    way: Way
    name: str

    def answer(self, tree: "Tree") -> list[str]:
        if self.way == "hands-on":  # slow to tell, and asked of few names
            using, word = tree.index("uses").get(self.name, []), f" {self.name} "
            return [path for path in using if word in tree.mentioned(self.way, tree.source(path))]
        return tree.index(self.way).get(self.name, [])


class PackageFilesMentioning(FileQuestion[list[str]], frozen=True):
    """Like `FilesMentioning`, within the installed package at `path`."""

    way: Way
    name: str

    def answer(self, tree: "Tree") -> list[str]:
        return tree.installed.package(self.path).files_mentioning(self.way, self.name)


class PackageDigest(FileQuestion[str], frozen=True):
    def answer(self, tree: "Tree") -> str:
        return tree.digest_of(self.path)


class Importers(Question[list[str]], frozen=True):
    """The files that import a package."""

    dotted: str

    def answer(self, tree: "Tree") -> list[str]:
        paths = tree.index("imports").get(self.dotted.partition(".")[0], [])
        return [path for path in paths if imports(tree.source(path).searchable_text, self.dotted)]


class ModuleName(Question[str], frozen=True):
    path: str

    def answer(self, tree: "Tree") -> str:
        return tree.module_name(self.path)


class IsIndexed(Question[bool], frozen=True):
    """Whether a file is among those that `FilesMentioning` looks at."""

    path: str

    def answer(self, tree: "Tree") -> bool:
        return tree.holds(self.path)


class TopLevelModule(Question[list[str]], frozen=True):
    """Where a top-level import leads: a file, or the folders of a namespace package."""

    importer: str
    name: str
    is_library: bool
    reads_installed: bool = True

    @property
    def needs_source(self) -> bool:
        return self.reads_installed and not self.is_library

    def answer(self, tree: "Tree") -> list[str]:
        return tree.top_level(self.importer, self.name, self.is_library, self.reads_installed)


class IsInstalledNamespace(Question[bool], frozen=True):
    name: str

    def answer(self, tree: "Tree") -> bool:
        return any(not path.endswith(".py") for path in tree.installed.top_level(self.name))


class InstalledPackage(Question[list[str]], frozen=True):
    """The outermost regular package on the way to a module: its dotted name and its file."""

    dotted: str

    def answer(self, tree: "Tree") -> list[str]:
        return tree.installed.package_towards(self.dotted)


class Submodule(Question[str], frozen=True):
    folder: str
    name: str

    def answer(self, tree: "Tree") -> str:
        path = tree.finder.inside(self.folder, self.name)
        is_apart = self.name and tree.package_of(path) and not tree.installed.is_readable(path)
        return "" if is_apart else path


class ModelEntry(Question[bool], frozen=True):
    """Asked only to leave a trace of which of the project's own models a result rests on."""

    file: str  # from the project's root
    entry: str

    def answer(self, tree: "Tree") -> bool:
        return True


class ProjectDigest(Question[str], frozen=True):
    def answer(self, tree: "Tree") -> str:
        return tree.digest


AnyQuestion = Question[object]
BY_NAME: dict[str, type[AnyQuestion]] = {
    kind.__name__: kind for kind in (*Question.__subclasses__(), *FileQuestion.__subclasses__())
}
