"""A random project, random edits to it, and everything that a workspace says about it."""

import os
import random

from support import write

HEAD = "import os, shutil, subprocess, tracker\nfrom base import Base, shared\n"
SERVER = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('s')\n"
BASE = """\
class Base:
    def act(self, p):
        return p
def shared(p, mode):
    return open(p, mode)
"""
MODEL = 'version = 1\n[[calls]]\non = "tracker"\nnames = ["poke"]\ndoes = "{}"\n'
LEAVES = [
    "pass",
    "len(p)",
    "shared(p, 'r')",
    "shared(p, 'w')",
    "os.listdir(p)",
    "os.remove(p)",
    "shutil.rmtree(p)",
    "subprocess.run(['git', 'log'])",
    "tracker.poke(p)",
    "thing.act(p)",
    "print(p)",
    "os.remove(p)  # effects: assume read_only",
]
CLAIMS = [
    "",
    "",
    "@mcp.tool()\n",
    "@mcp.tool(annotations={'readOnlyHint': True})\n",
    "@mcp.tool(annotations={'destructiveHint': False})\n",
]
MODULES, FUNCTIONS = 5, 3


class Generated:
    """Its modules import and call each other at random, so there are cycles of both kinds."""

    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)
        self.files = {f"src/m{n}.py": self._module(n) for n in range(MODULES)}
        self.files |= {
            "src/base.py": BASE,
            "src/app.py": SERVER,
            "model.toml": MODEL.format("read"),
        }
        self.change_settings()
        self._written = {}
        self.save()

    def _statement(self):
        if self.random.random() < 0.55:
            return self.random.choice(LEAVES)
        return f"m{self.random.randrange(MODULES)}.f{self.random.randrange(FUNCTIONS)}(p, thing)"

    def _module(self, number):
        text = HEAD + "from app import mcp\n" + "".join(f"import m{n}\n" for n in range(MODULES))
        for index in range(FUNCTIONS):
            claim = self.random.choice(CLAIMS)
            comment = "" if claim else self.random.choice(["", "  # effects: read, read_only"])
            text += f"{claim}def f{index}(p: str, thing: Base):{comment}\n"
            text += f"    {self._statement()}\n    {self._statement()}\n"
        return text + f"NUMBER = {number}\n"

    def _some_module(self):
        return self.random.choice(sorted(name for name in self.files if name.startswith("src/m")))

    def _toggle(self, name, text):
        if self.files.pop(name, None) is None:
            self.files[name] = text

    def edit_statement(self):
        name = self._some_module()
        lines = self.files[name].split("\n")
        index = self.random.choice([n for n, line in enumerate(lines) if line.startswith("    ")])
        lines[index] = "    " + self._statement()
        self.files[name] = "\n".join(lines)

    def add_module(self):
        number = self.random.randrange(MODULES + 2)
        self.files[f"src/m{number}.py"] = self._module(number)

    def delete_module(self):
        del self.files[self._some_module()]

    def shadow_library(self):
        self._toggle("src/tracker.py", "import os\ndef poke(p):\n    os.unlink(p)\n")

    def shadow_module(self):
        number = self.random.randrange(MODULES)
        self._toggle(f"src/m{number}/__init__.py", self._module(number))

    def subclass(self):
        text = HEAD + "class Sub(Base):\n    def act(self, p):\n        os.rmdir(p)\n"
        self._toggle("src/sub.py", text)

    def change_settings(self):
        options = ['models = ["model.toml"]', 'extend-select = ["SFX9"]', 'exclude = ["sub.py"]']
        chosen = [each for each in options if self.random.random() < 0.6]
        self.files["pyproject.toml"] = "\n".join(["[tool.flake8-effects]", *chosen, ""])

    def change_model(self):
        others = [MODEL.format(does) for does in ("read", "send", "delete")]
        others.remove(self.files["model.toml"])
        self.files["model.toml"] = self.random.choice(others)

    def move_lines(self):
        name = self.random.choice([self._some_module(), "src/base.py"])
        self.files[name] = "# moved\n" + self.files[name]

    def break_or_mend(self):
        broken = [name for name, text in self.files.items() if "def (:\n" in text]
        for name in broken:
            self.files[name] = self.files[name].replace("def (:\n", "")
        if not broken:
            self.files[self.random.choice([self._some_module(), "src/base.py"])] += "def (:\n"

    def keep_size(self):
        one, other = "open(p, mode)", "open(p, 'rb')"
        text = self.files["src/base.py"]
        self.files["src/base.py"] = text.replace(*((one, other) if one in text else (other, one)))

    def edits(self):
        """Applies each kind of edit twice, in random order, and yields its name."""
        kinds = [
            *(self.edit_statement, self.add_module, self.delete_module, self.shadow_library),
            *(self.shadow_module, self.subclass, self.change_settings, self.change_model),
            *(self.move_lines, self.break_or_mend, self.keep_size),
        ]
        for edit in self.random.sample(kinds * 2, len(kinds) * 2):
            edit()
            yield edit.__name__

    def save(self):
        """Every file keeps one modification time, whatever is done to it."""
        for name in self._written.keys() - self.files.keys():
            (self.root / name).unlink()
        write(self.root, self.files)
        for name in self.files:
            os.utime(self.root / name, (1e9, 1e9))
        self._written = dict(self.files)

    def unsaved(self):
        """The edits since `save` as buffers, or None if an editor could not hold them."""
        changed = {n: text for n, text in self.files.items() if self._written.get(n) != text}
        if self._written.keys() - self.files.keys() or not all(
            name.endswith(".py") and name in self._written for name in changed
        ):
            return None
        return {str(self.root / name): text for name, text in changed.items()}


def answer(workspace, kind, files=None):
    files = files or workspace.files([workspace.cwd])
    if kind == "infer":
        return workspace.infer(files)
    report = workspace.check(files, thorough=kind == "thorough")
    if kind == "quick":  # a tool that claims nothing may or may not have been evaluated
        rows = [
            each if each.verdicts else each.declaration._replace(inference=None)
            for each in report.declarations
        ]
        return report._replace(declarations=rows)
    return report


KINDS = ("quick", "thorough", "infer")
