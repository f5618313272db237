"""Text with parts that are known only at run time. Each hole is one Unicode noncharacter."""

TEXT = "\ufdd0"  # any run-time text
OPERAND = "\ufdd1"  # a number, or text that was quoted: it cannot change what is run
SPLAT = "\ufdd2"  # a whole argv element that stands for any number of run-time words
CHOSEN = "\ufdd3"  # a TEXT hole that the caller's input fills


def has_holes(text: str) -> bool:
    return TEXT in text or OPERAND in text or SPLAT in text


def shown(text: str) -> str:
    """`text` as a message shows it."""
    return text.replace(TEXT, "{}").replace(OPERAND, "{}").replace(SPLAT, "*{}")
