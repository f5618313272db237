"""The tools and declared functions of some files, by the names that a manifest gives them."""

import os
from collections.abc import Iterator

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.manifests.entries import FUNCTIONS, TOOLS, Key
from flake8_effects.results import Checked, Declaration


def unusable(workspace: Workspace, files: list[str]) -> Iterator[tuple[str, int, str]]:
    """The files whose tools are not known. No `# noqa` or baseline hides these."""
    for path in files:
        project = workspace.project(path)
        if error := project.tree.source(path).error:
            yield path, max(error.line, 1), error.cause
        yield from ((p, line, cause) for p, line, cause in project.index["abandoned"] if p == path)


def collect(
    workspace: Workspace, checked: list[Checked], is_flat: bool
) -> dict[Key, list[Declaration]]:
    """In a flat format a declared function is a tool too, under its own name."""
    declarations = [each.declaration for each in checked]
    handlers = {each.function for each in declarations if each.tool}
    ttls = {
        each.function: each.stated.get("freshness_ttl_s") for each in declarations if not each.tool
    }
    found: dict[Key, list[Declaration]] = {}
    for each in declarations:
        if each.tool:
            stated = {"freshness_ttl_s": ttls.get(each.function)} | each.stated
            found.setdefault((TOOLS, each.tool), []).append(each._replace(stated=stated))
        elif not is_flat:
            key = FUNCTIONS, f"{_module_name(workspace, each.path)}.{each.name}"
            found.setdefault(key, []).append(_evaluated(workspace, each))
        elif each.function not in handlers:
            found.setdefault((TOOLS, each.name), []).append(_evaluated(workspace, each))
    return dict(sorted(found.items()))


def _evaluated(workspace: Workspace, declaration: Declaration) -> Declaration:
    """A check does not evaluate a function whose declaration is too faulty to claim anything."""
    if declaration.stated:
        return declaration
    functions = workspace.infer([declaration.path], declaration.line).functions
    inference = next(each.inference for each in functions if each.function == declaration.function)
    return declaration._replace(inference=inference)


def _module_name(workspace: Workspace, path: str) -> str:
    settings = workspace.settings(path)
    roots = [settings.root, *settings.source_roots]
    if not os.path.isfile(os.path.join(settings.root, "src", "__init__.py")):
        roots.append(os.path.join(settings.root, "src"))
    holders = [root for root in roots if path.startswith(os.path.join(root, ""))]
    relative = os.path.relpath(path, max(holders, key=len, default=os.path.dirname(path)))
    return os.path.splitext(relative)[0].replace(os.sep, ".").removesuffix(".__init__")
