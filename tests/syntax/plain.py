"""Forms as nested lists with short tags, which compare by value and are brief to write."""

from msgspec.structs import asdict, astuple

from flake8_effects.syntax import forms

TAGS = {
    forms.OtherLiteral: "typed",
    forms.Attribute: "attr",
    forms.Field: "fmt",
    forms.TString: "tstr",
    forms.Binary: "binop",
    forms.Boolean: "bool",
    forms.Conditional: "ifexp",
    forms.Subscript: "index",
    forms.Comprehension: "comp",
    forms.AugAssign: "aug",
    forms.Delete: "del",
    forms.ImportFrom: "from",
    forms.Commented: "comment",
}
UNTAGGED = (
    forms.Branch | forms.Case | forms.Clause | forms.Display | forms.Entry | forms.EntryPattern
    | forms.Handler | forms.Imported | forms.Keyword | forms.KeywordPattern | forms.Operation
    | forms.Parameter | forms.WithItem
)  # fmt: skip


def plain(form):
    if isinstance(form, list):
        return [plain(item) for item in form]
    if not isinstance(form, forms.Form):
        return form
    if isinstance(form, forms.Function):
        return {name: plain(value) for name, value in asdict(form).items()}
    if isinstance(form, forms.FString):
        return ["fstr", [["const", p] if isinstance(p, str) else plain(p) for p in form.parts]]
    fields = [plain(field) for field in astuple(form)]
    if isinstance(form, UNTAGGED):
        return fields
    kind = type(form)
    return [TAGS.get(kind, kind.__name__.removesuffix("Pattern").lower()), *fields]
