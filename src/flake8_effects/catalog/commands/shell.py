"""Finds every simple command and redirection in POSIX shell or bash text.

Which of them runs, and in what order, does not matter here, so no tree is built. An expansion
becomes a hole: EXPANDED within a word, and SPLAT where it can split into several.
"""

import re

from flake8_effects.catalog.commands.words import EXPANDED, count_free_text
from flake8_effects.catalog.holes import QUOTE, SPLAT, UNQUOTE

DEEPEST_NESTING = 32

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"\d*(<<<|<<-|<<|<>|<&|>>|>&|>\||[<>](?!\())|(&>>|&>)")
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|[;&|()\n]")
_PLAIN = re.compile(rf"""[^ \t\n;&|()<>'"\\$`{QUOTE}]+""")
_QUOTE_MARK = re.compile(f"[{QUOTE}{UNQUOTE}]")
_QUOTED_PLAIN = re.compile(r"""[^"'\\$`(){}]+|.""", re.DOTALL)
_PARAMETER = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_EVERY_ELEMENT = re.compile(r"\$@|\$\{(@|\w+\[@\])[\d:]*\}")
_BACKQUOTED = re.compile(r"((?:[^`\\]|\\.)*)`", re.DOTALL)
_ANSI_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*)'", re.DOTALL)
_HAS_BRACES = re.compile(r"\{[^{},]*,")
_DESCRIPTOR = re.compile(r"\d+-?|-")
_ARRAY = re.compile(r"\w+\+?=")
_KEYWORDS = frozenset(
    ["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"]
)


class Script:
    __slots__ = ("commands", "detaches", "is_open", "redirections", "understood")

    def __init__(self) -> None:
        self.commands: list[list[str]] = []
        self.redirections: list[tuple[str, str]] = []  # operator and path
        self.detaches = False
        self.understood = True  # if not, the rest holds what came before the trouble
        self.is_open = False  # whether run-time text can end its word and go on as shell text


class _NotUnderstood(Exception):
    pass


def parse(text: str) -> Script:
    script = Script()
    parser = _Parser(text, script, 0)
    try:
        parser.commands()
    except _NotUnderstood:
        script.understood = False
    # Quoting protects a hole only where this parser met it between words: not inside other
    # quotes, a comment or a here-document, nor in backquotes, which have a parser of their own.
    script.is_open = count_free_text(text) > parser.protected_holes
    script.commands = [words for words in script.commands if words]
    return script


def _leaves_jobs(trail: list[str | list[str]]) -> bool:
    """Whether a job is put in the background, with no unconditional `wait` at the end."""
    return "&" in trail and (trail[-1] != ["wait"] or trail[-2] in ("&&", "||", "|"))


class _Parser:
    def __init__(self, text: str, script: Script, depth: int) -> None:
        self._text = text
        self._at = 0
        self._script = script
        self._depth = depth
        self._documents: list[tuple[str, bool, bool]] = []  # delimiter, expands, strips tabs
        self.protected_holes = 0

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _take(self, prefix: str) -> bool:
        if found := self._text.startswith(prefix, self._at):
            self._at += len(prefix)
        return found

    def _more(self) -> bool:
        self._match(_BLANKS)
        return self._at < len(self._text)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise _NotUnderstood

    def commands(self, closed: bool = False) -> None:
        """Read to the end of the text, or to the `)` that closes a subshell."""
        self._descend()
        trail: list[str | list[str]] = []  # operators and commands, in order
        while self._more():
            if self._at_redirection() or not (operator := self._match(_OPERATOR)):
                trail.append(self._simple_command())
            elif operator[0] == ")":
                if not closed:
                    raise _NotUnderstood
                closed = False
                break
            elif operator[0] == "(":
                # To bash `((x > 1))` is arithmetic, to sh two subshells: assume the worse.
                self.commands(closed=True)
            elif operator[0] == "\n":
                self._here_documents()
            elif operator[0] in (";;", ";&", ";;&"):
                self._case_pattern()
            elif operator[0] != ";":
                trail.append(operator[0])
        self._script.detaches |= _leaves_jobs(trail)
        if closed:
            raise _NotUnderstood
        self._depth -= 1

    def _at_redirection(self) -> bool:
        return _REDIRECTION.match(self._text, self._at) is not None

    def _simple_command(self) -> list[str]:
        """Read one command; a keyword counts as one, and gives no words."""
        words: list[str] = []
        self._script.commands.append(words)
        while self._more():
            if redirection := self._match(_REDIRECTION):
                self._redirection(redirection[1] or redirection[2])
                continue
            if _OPERATOR.match(self._text, self._at):
                break
            word, source = self._word()
            if not words and self._keyword(source):
                break
            if _ARRAY.fullmatch(source) and self._take("("):
                self._skip_words(")")
            words.append(word)
        return words

    def _keyword(self, source: str) -> bool:
        if source in ("for", "select"):
            self._skip_words("do")
        elif source == "[[":
            self._skip_words("]]")
        elif source == "case":
            self._skip_words("in")
            self._case_pattern()
        else:
            return source in _KEYWORDS or source == "esac"
        return True

    def _case_pattern(self) -> None:
        self._skip_words(")", "esac")

    def _skip_words(self, *ends: str) -> None:
        """Pass over words that are not run, keeping the substitutions in them."""
        while self._more():
            if token := self._match(_OPERATOR) or self._match(_REDIRECTION):
                source = token[0]
            else:
                _, source = self._word()
            if source in ends:
                return
            if source == "{" or (source == "\n" and self._documents):
                break
        raise _NotUnderstood

    def _redirection(self, operator: str) -> None:
        self._more()
        word, source = self._word()
        if operator in ("<<", "<<-"):
            expands = not any(quote in source for quote in "'\"\\")
            self._documents.append((word, expands, operator == "<<-"))
        elif operator != "<<<" and not (operator[-1] == "&" and _DESCRIPTOR.fullmatch(word)):
            self._script.redirections.append((operator, word))

    def _here_documents(self) -> None:
        documents, self._documents = self._documents, []
        for delimiter, expands, strips_tabs in documents:
            tabs = r"\t*" if strips_tabs else ""
            last_line = re.compile(f"^{tabs}{re.escape(delimiter)}$", re.MULTILINE)
            end = last_line.search(self._text, self._at)
            if end is None:
                raise _NotUnderstood
            if expands:
                body = self._text[self._at : end.start()]
                _Parser(body, self._script, self._depth)._expanding("")
            self._at = end.end()

    def _word(self) -> tuple[str, str]:
        """The next word's value, and its source."""
        start = self._at
        parts: list[str] = []
        while (part := self._word_part()) is not None:
            parts.append(part)
        if self._at == start:
            raise _NotUnderstood
        word = "".join(parts)
        if word and not word.strip(SPLAT):
            return SPLAT, self._text[start : self._at]
        if len(parts) == 1 and word[:1] == SPLAT and self._text[start] == QUOTE:
            return word, self._text[start : self._at]  # as from `shlex.join`
        return word.replace(SPLAT, EXPANDED), self._text[start : self._at]

    def _word_part(self) -> str | None:
        if plain := self._match(_PLAIN):
            # Brace expansion can make flags, as in `-{name,delete}`.
            makes_flags = plain[0][0] in "-{" and _HAS_BRACES.search(plain[0])
            return SPLAT if makes_flags else plain[0]
        if self._take("'"):
            return self._single_quoted()
        if self._take(QUOTE):
            return self._quoted_at_run_time()
        if self._take('"') or self._take('$"'):
            return self._expanding('"')
        if self._take("\\"):
            self._at += 1
            return self._text[self._at - 1 : self._at].strip("\n")
        if self._take("<(") or self._take(">("):
            self.commands(closed=True)
            return "/dev/fd/1"  # a pipe: writing to it changes no file
        if self._text.startswith("$'", self._at):
            return self._ansi_quoted()
        return self._expansion(SPLAT)

    def _single_quoted(self) -> str:
        start, end = self._at, self._text.find("'", self._at)
        if end < 0:
            raise _NotUnderstood
        self._at = end + 1
        return self._text[start:end]

    def _quoted_at_run_time(self) -> str:
        start, depth = self._at, 1
        for mark in _QUOTE_MARK.finditer(self._text, start):
            depth += 1 if mark[0] == QUOTE else -1
            if not depth:
                self._at = mark.end()
                content = self._text[start : mark.start()]
                self.protected_holes += count_free_text(content)
                return content
        raise _NotUnderstood

    def _ansi_quoted(self) -> str:
        self._at += 1
        quoted = self._match(_ANSI_QUOTED)
        if quoted is None:
            raise _NotUnderstood
        text = quoted[1].replace("\\n", "\n").replace("\\t", "\t")
        return SPLAT if "\\" in text else text  # other escapes can spell anything

    def _expanding(self, closer: str) -> str:
        """Read text in which only expansions are special, up to `closer` if there is one."""
        self._descend()
        parts: list[str] = []
        while not (closer and self._take(closer)):
            if self._at >= len(self._text):
                if closer:
                    raise _NotUnderstood
                break
            parts.append(self._expanding_part(closer))
        self._depth -= 1
        return "".join(parts)

    def _expanding_part(self, closer: str) -> str:
        if self._take("\\"):
            self._at += 1
            escaped = self._text[self._at - 1 : self._at]
            return escaped.strip("\n") if escaped in '$`"\\\n' else "\\" + escaped
        if closer == ")" and self._take("("):
            return self._expanding(")")
        if closer == "}" and self._take('"'):
            return self._expanding('"')
        if closer in ("}", ")") and self._text.startswith(("'", "<(", ">("), self._at):
            raise _NotUnderstood  # shells disagree on these
        if self._match(_EVERY_ELEMENT):
            return SPLAT
        if (expansion := self._expansion(EXPANDED)) is not None:
            return expansion
        plain = self._match(_QUOTED_PLAIN)
        return plain[0] if plain else ""

    def _expansion(self, hole: str) -> str | None:
        if self._take("$(("):
            self._expanding(")")
            if not self._take(")"):
                raise _NotUnderstood
            return "0"
        if self._take("$("):
            self.commands(closed=True)
        elif self._take("${"):
            if self._text.startswith((" ", "\t", "\n", "|"), self._at):
                raise _NotUnderstood  # bash 5.3 runs `${ command; }`
            self._expanding("}")
        elif self._take("`"):
            self._backquoted()
        elif self._take("$"):
            return hole if self._match(_PARAMETER) else "$"
        else:
            return None
        return hole

    def _backquoted(self) -> None:
        quoted = self._match(_BACKQUOTED)
        if quoted is None:
            raise _NotUnderstood
        _Parser(re.sub(r"\\([`$\\])", r"\1", quoted[1]), self._script, self._depth).commands()
