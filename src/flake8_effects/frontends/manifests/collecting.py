"""The tools and declared functions of some files, by the names that a manifest gives them."""

import os
from collections.abc import Iterator

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.manifests.entries import FUNCTIONS, TOOLS, Key
from flake8_effects.frontends.output.terminal import progress
from flake8_effects.frontends.paths import absolute, absolute_paths
from flake8_effects.results import Declaration

Found = dict[Key, list[Declaration]]


def files_of(paths: list[str], workspace: Workspace) -> list[str]:
    """Tools that tests define are not the product's, unless tests are what is asked for.

    Untrusted code could hide a tool by giving its file a test's name.
    """
    found: set[str] = set()
    for path in paths or ["."]:
        place = absolute(path, workspace)
        inside = os.path.join(place, "") if os.path.isdir(place) else place
        for file in absolute_paths([path], workspace):
            tree = workspace.project(file).tree
            is_left_out = tree.standing(file) == "test" and tree.standing(inside) != "test"
            if workspace.untrusted or not is_left_out:
                found.add(file)
    return sorted(found)


def unusable(workspace: Workspace, files: list[str]) -> Iterator[tuple[str, int, str]]:
    """The files whose tools are not known. No `# noqa` or baseline hides these."""
    for path in files:
        project = workspace.project(path)
        if error := project.tree.source(path).error:
            yield path, max(error.line, 1), error.cause
        yield from ((p, line, cause) for p, line, cause in project.index["abandoned"] if p == path)


def collect(workspace: Workspace, files: list[str], is_flat: bool) -> Found:
    """In a flat format a declared function is a tool too, under its own name."""
    with progress("Checking") as update:
        checked = workspace.check(files, progress=update).declarations
    declarations = [each.declaration for each in checked if _is_listed(each.declaration)]
    handlers = {each.function for each in declarations if each.tool}
    ttls = {
        each.function: each.stated.get("freshness_ttl_s") for each in declarations if not each.tool
    }
    found: Found = {}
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


def _is_listed(declaration: Declaration) -> bool:
    """A route, or a function that only has a dry run, is nothing that a planner calls."""
    stated = declaration.stated.keys()
    return bool(declaration.tool or not stated or stated - {"safe", "read_only_when"})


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
