from support import write

from flake8_effects.engine.workspace import Workspace
from flake8_effects.inference import evaluator

SOURCE = """\
def mode():
    return {!r}
def use():  # effects: read_only
    open("f", mode())
"""


def test_one_does_not_disturb_the_other(tmp_path, monkeypatch):
    def codes(name, mode):
        path = str(tmp_path / name / "main.py")
        workspaces[name].refresh({path: SOURCE.format(mode)})
        return [each.code for each in workspaces[name].check([path]).diagnostics]

    workspaces = {}
    for name in "ab":
        write(tmp_path / name, {"pyproject.toml": "", "main.py": ""})
        workspaces[name] = Workspace(str(tmp_path / name), use_cache=False)
    assert codes("a", "r") == []
    project = workspaces["a"].project(str(tmp_path / "a" / "main.py"))
    analysis = project.analysis
    with monkeypatch.context() as patch:
        patch.setattr(evaluator, "_MOST_ATOMS", 0)  # so that the other sweeps the atoms
        assert codes("b", "w") == ["SFX102"]
    assert [codes("a", "w"), codes("b", "r"), codes("a", "r")] == [["SFX102"], [], []]
    assert project.analysis is analysis
