"""Small projects that several tests of the front ends use."""

REPORT = {
    "tools.py": """
        from chores import tidy


        def report():  # effects: read
            tidy()


        def double(number: int):  # effects: pure
            return number * 2
    """,
    "chores.py": """
        import shutil


        def tidy():
            _wipe()


        def _wipe():
            shutil.rmtree("build")
    """,
}
REPORT_FINDING = (
    "tools.py:4:1: SFX101 `report` is declared READ but is DESTRUCTIVE: "
    "tidy -> _wipe -> shutil.rmtree (chores.py:9), which deletes file build"
)
HARMLESS_CHORES = {"chores.py": "def tidy():\n    return 1\n"}


def server(*tools, imports=""):
    """A module with a read-only tool for each (name, statement)."""
    head = f"from mcp.server.fastmcp import FastMCP\n{imports}\nserver = FastMCP('x')\n"
    return head + "".join(
        f"\n@server.tool(annotations={{'readOnlyHint': True}})\ndef {name}(text: str):\n"
        f"    {statement}\n"
        for name, statement in tools
    )
