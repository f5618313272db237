"""Plain forms built from `ast`, as an independent check on the LibCST front end.

Annotations are compared only where they hold no string, and scopes and comments not at all.
"""

import ast
import math
import re
import warnings

from syntax.plain import plain

from flake8_effects.syntax.forms import column_of, line_of, position
from flake8_effects.syntax.layout import split
from flake8_effects.syntax.lower import lower_outline, lower_unit
from flake8_effects.syntax.units import file_line, unit_text

OPERATORS = """
    Add +, Sub -, Mult *, Div /, FloorDiv //, Mod %, Pow **, MatMult @, LShift <<, RShift >>,
    BitOr |, BitAnd &, BitXor ^, Not not, USub -, UAdd +, Invert ~, And and, Or or, Eq ==,
    NotEq !=, Lt <, LtE <=, Gt >, GtE >=, In in, NotIn not in, Is is, IsNot is not"""
SIGNS = dict(pair.split(maxsplit=1) for pair in OPERATORS.split(","))
# A form that is its tag and then these fields. "at" is the node's position.
PLAIN = {
    "Name": "name id",
    "Starred": "star value",
    "IfExp": "ifexp test body orelse",
    "Subscript": "index value slice at",
    "Slice": "slice lower upper step",
    "List": "list elts",
    "Tuple": "tuple elts",
    "Set": "set elts",
    "Await": "await value",
    "Yield": "yield value",
    "YieldFrom": "yieldfrom value",
    "AugAssign": "aug at target op value",
    "Return": "return at value",
    "Raise": "raise at exc cause",
    "Assert": "assert at test msg",
    "Break": "break at",
    "Continue": "continue at",
    "While": "while at test body orelse",
    "For": "for at target iter body orelse",
    "AsyncFor": "for at target iter body orelse",
    "With": "with at items body",
    "AsyncWith": "with at items body",
    "Try": "try at body handlers orelse finalbody",
    "TryStar": "try at body handlers orelse finalbody",
    "Match": "match at subject cases",
    "MatchValue": "value value",
    "MatchOr": "or patterns",
    "MatchAs": "as pattern name",
    "MatchSequence": "sequence patterns",
    "MatchStar": "rest name",
}
UNTAGGED = {
    "keyword": "arg value",
    "withitem": "context_expr optional_vars",
    "ExceptHandler": "type name body is_starred",
    "match_case": "pattern guard body",
    "comprehension": "target iter ifs",
    "alias": "name asname",
}
COMPARED = ("name", "at", "is_async", "decorators", "parameters", "returns", "body")


class Anything:
    def __eq__(self, other):
        return True


class Reference:
    def __init__(self, text):
        self.lines = text.split("\n")
        self.inside_old_fstring = False

    def at(self, line, byte):
        if self.inside_old_fstring:  # Before 3.12, `ast` only estimates these.
            return Anything()
        return position(line, len(self.lines[line - 1].encode()[:byte].decode()))

    def start(self, node):
        return self.at(node.lineno, node.col_offset)

    def fields(self, node, names):
        return [self.start(node) if n == "at" else self(getattr(node, n)) for n in names]

    def __call__(self, node):
        if isinstance(node, list):
            forms = [(item, self(item)) for item in node]
            return [f for n, form in forms for f in (form if isinstance(n, ast.stmt) else [form])]
        if not isinstance(node, ast.AST):
            return node
        kind = type(node).__name__
        if kind in SIGNS:
            return SIGNS[kind]
        if kind in ("Try", "TryStar"):
            for handler in node.handlers:
                handler.is_starred = kind == "TryStar"
        if kind in UNTAGGED:
            return self.fields(node, UNTAGGED[kind].split())
        if kind in PLAIN:
            tag, *names = PLAIN[kind].split()
            form = [tag, *self.fields(node, names)]
            return [form] if isinstance(node, ast.stmt) else form
        return self.statement(node) if isinstance(node, ast.stmt) else self.expression(node)

    def expression(self, node):
        match node:
            case ast.Constant(value):
                return constant(value)
            case ast.Attribute(value, name):
                at = self.at(node.end_lineno, node.end_col_offset)
                exact = isinstance(at, int) and name.isascii() and column_of(at) < 4095
                return ["attr", self(value), name, at - len(name) if exact else Anything()]
            case ast.Call(callee, args, keywords):
                return ["call", self(callee), self(args), self(keywords), self.start(node)]
            case ast.BinOp(left, op, right):
                first, rest = self(left), []
                if isinstance(left, ast.BinOp) and self.inside_old_fstring:
                    return Anything()
                if isinstance(left, ast.BinOp) and self.start(left) == self.start(node):
                    _, first, rest, _ = first
                return ["binop", first, [*rest, [self(op), self(right)]], self.start(node)]
            case ast.UnaryOp(op, operand):
                match self(op), self(operand):
                    case "-", ["const", value] if type(value) in (int, float):
                        return ["const", -value]
                    case sign, form:
                        return ["unary", sign, form]
            case ast.BoolOp(op, values):
                return ["bool", self(op), self(values)]
            case ast.Compare(left, ops, rest):
                return ["compare", self(left), pairs(self(ops), self(rest))]
            case ast.Dict(keys, values):
                return ["dict", pairs(self(keys), self(values))]
            case ast.DictComp(key, value, clauses):
                element = ["tuple", self([key, value])]
                return ["comp", "dict", element, self(clauses), self.start(node)]
            case ast.GeneratorExp(element, clauses):  # `ast` counts its parentheses in.
                return ["comp", "generator", self(element), self(clauses), Anything()]
            case ast.ListComp(element, clauses) | ast.SetComp(element, clauses):
                kind = type(node).__name__[:-4].lower()
                return ["comp", kind, self(element), self(clauses), self.start(node)]
            case ast.NamedExpr(target, value):
                return ["walrus", target.id, self(value)]
            case ast.Lambda(_, body):
                return ["lambda", self.function(node, [["return", Anything(), self(body)]])]
            case ast.JoinedStr():
                return self.template(node)
            case ast.MatchSingleton(value):
                return ["value", ["const", value]]
            case ast.MatchClass(kind, positional, names, patterns):
                return ["class", self(kind), self(positional), pairs(names, self(patterns))]
            case ast.MatchMapping(keys, patterns, rest):
                return ["mapping", pairs(self(keys), self(patterns)), rest]
        assert type(node).__name__ == "TemplateStr"
        return ["tstr", self.template(node)]

    def template(self, node):
        before, self.inside_old_fstring = self.inside_old_fstring, not hasattr(ast, "TypeAlias")
        parts = []
        for part in node.values:
            if not isinstance(part, ast.Constant):
                spec = (
                    self(part.format_spec) if part.format_spec and part.format_spec.values else None
                )
                parts.append(["fmt", self(part.value), part.conversion < 0 and not spec, spec])
            elif parts and parts[-1][0] == "const":
                parts[-1][1] += part.value
            elif part.value:
                parts.append(["const", part.value])
        self.inside_old_fstring = before
        return ["fstr", parts]

    def statement(self, node):
        at = self.start(node)
        match node:
            case ast.Pass() | ast.Global() | ast.Nonlocal():
                return []
            case ast.Expr(ast.Constant(value)) if value is ... or isinstance(value, str):
                return []
            case ast.Expr(value):
                return [["expr", at, self(value)]]
            case ast.Assign(targets, value):
                return [["assign", at, self(targets), self(value), None]]
            case ast.AnnAssign(target, hint, value):
                return [["assign", at, [self(target)], self(value), self.annotation(hint)]]
            case ast.Delete(targets):
                return [["del", at, self(leaves(targets))]]
            case ast.If(test, body, orelse):
                branches, rest = [[self(test), self(body)]], self(orelse)
                if orelse and re.match(r"\s*elif\b", self.lines[orelse[0].lineno - 1]):
                    branches, rest = branches + rest[0][2], rest[0][3]
                return [["if", at, branches, rest]]
            case ast.Import(names):
                return [["import", at, *alias] for alias in self(names)]
            case ast.ImportFrom(module, names, level):
                return [["from", at, level, module or "", self(names)]]
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return [["def", at, self.function(node, self(node.body))]]
            case ast.ClassDef():
                fields = ["at", "name", "bases", "keywords", "decorator_list", "body"]
                return [["class", *self.fields(node, fields)]]
        return [["assign", at, [self(node.name)], self(node.value), None]]

    def annotation(self, node):
        values = [getattr(inner, "value", None) for inner in ast.walk(node)] if node else []
        return Anything() if any(isinstance(value, str) for value in values) else self(node)

    def function(self, node, body):
        args = node.args
        ordered = [(arg, "positional") for arg in args.posonlyargs]
        ordered += [(arg, "either") for arg in args.args]
        defaults = [None] * (len(ordered) - len(args.defaults)) + args.defaults
        ordered += [(args.vararg, "star"), *[(arg, "keyword") for arg in args.kwonlyargs]]
        ordered.append((args.kwarg, "stars"))
        defaults += [None, *args.kw_defaults, None]
        return {
            "name": getattr(node, "name", "<lambda>"),
            "at": self.start(node),
            "is_async": isinstance(node, ast.AsyncFunctionDef),
            "decorators": self(getattr(node, "decorator_list", [])),
            "parameters": [
                [arg.arg, kind, self.annotation(arg.annotation), self(default)]
                for (arg, kind), default in zip(ordered, defaults, strict=True)
                if arg
            ],
            "returns": self.annotation(getattr(node, "returns", None)),
            "body": body,
        }


def constant(value):
    if isinstance(value, bytes):
        return ["bytes", value.decode("latin-1")]
    if value is ... or isinstance(value, complex) or value == math.inf:
        return ["typed", type(value).__name__]
    return ["typed", "int"] if isinstance(value, int) and value >= 2**63 else ["const", value]


def pairs(left, right):
    return [list(pair) for pair in zip(left, right, strict=True)]


def leaves(targets):
    return [leaf for t in targets for leaf in (leaves(t.elts) if hasattr(t, "elts") else [t])]


def expected_forms(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return Reference(text)(ast.parse(text).body)


def actual_forms(text):
    """The whole file's forms, each stub filled in, with the file's own line numbers."""
    layout, lines = split(text), text.split("\n")

    def moved(form, to_file):
        if isinstance(form, dict):
            return {key: moved(form[key], to_file) for key in COMPARED}
        if type(form) is int and form >= position(1, 0):
            return position(to_file(line_of(form)), column_of(form))
        if not isinstance(form, list) or (form[:1] == ["const"] and len(form) == 2):
            return form
        if form[:1] == ["comment"] and len(form) == 4 and type(form[1]) is int:
            return moved(form[3], to_file)
        if form[:1] == ["stub"] and len(form) == 4 and type(form[1]) is int:
            unit = layout["units"][form[3]]
            function = plain(lower_unit(unit_text(lines, unit)))
            function = moved(function, lambda line: line + unit["first"] - 1)
            assert line_of(function["at"]) == unit["line"]
            return ["def", moved(form[1], to_file), function]
        return [moved(item, to_file) for item in form]

    return moved(plain(lower_outline(layout["outline"])), lambda line: file_line(layout, line))
