"""Text with parts that are known only at run time. Each hole is one Unicode noncharacter."""

TEXT = "\ufdd0"  # any run-time text
OPERAND = "\ufdd1"  # a number, or text that was quoted: it cannot change what is run
SPLAT = "\ufdd2"  # a whole argv element that stands for any number of run-time words
CHOSEN = "\ufdd3"  # a TEXT hole that the caller's input fills
# Folders whose place is known only at run time. To the catalog's classifiers they are plain text.
HOME = "\ufde0"
TEMP = "\ufde1"
CWD = "\ufde2"
ROUGHLY = "\ufde3"  # after a folder that is right unless a run-time name held a slash
FOLDERS = HOME + TEMP + CWD + ROUGHLY
_SHOWN_FOLDERS = str.maketrans({HOME: "~", TEMP: "$TMPDIR", CWD: ".", ROUGHLY: ""})
# Not holes, but a pair around text with holes that was quoted for a shell, as by `shlex.quote`.
QUOTE = "\ufdd4"
UNQUOTE = "\ufdd5"


def has_holes(text: str) -> bool:
    return TEXT in text or OPERAND in text or SPLAT in text


def shown(text: str) -> str:
    """`text` as a message shows it."""
    text = text.replace(f"{CWD}/", "").translate(_SHOWN_FOLDERS)
    text = text.replace(QUOTE, "").replace(UNQUOTE, "")
    return text.replace(TEXT, "{}").replace(OPERAND, "{}").replace(SPLAT, "*{}")
