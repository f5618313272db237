import codecs

import pytest

from flake8_effects.syntax.source import SourceError, decode, encoding_of


@pytest.mark.parametrize(
    ("data", "text", "encoding"),
    [
        (b"", "", "utf-8"),
        (b"a\r\nb\rc\n\x0cd\r", "a\nb\nc\n\x0cd\n", "utf-8"),
        (codecs.BOM_UTF8 + "é".encode(), "é", "utf-8-sig"),
        (b"# coding: latin-1 \xe9", "# coding: latin-1 é", "iso8859-1"),
        (b"#!x\r# coding=cp1251\r\xe9", "#!x\n# coding=cp1251\nй", "cp1251"),
        (b"# -*- coding: utf-8-unix -*-", "# -*- coding: utf-8-unix -*-", "utf-8"),
        (b"x\n# coding: ascii\n\xc3\xa9", "x\n# coding: ascii\né", "utf-8"),
        (b"\n\n# coding: ascii\n\xc3\xa9", "\n\n# coding: ascii\né", "utf-8"),
    ],
)
def test_decodes_as_python_does(data, text, encoding):
    assert decode(data) == text
    assert encoding_of(data) == encoding


@pytest.mark.parametrize(
    ("data", "cause", "line"),
    [
        (b"a\n\x00", "NUL", 2),
        (b"a\rb\r\n\xff", "cannot be decoded as utf-8", 3),
        (b"# coding: nonsense", "unknown encoding, nonsense", 1),
        (b"# coding: rot13", "cannot be decoded", 1),
        (b"# coding: undefined", "cannot be decoded", 1),
        (codecs.BOM_UTF8 + b"# coding: latin-1", "byte order mark", 1),
        pytest.param(b"#" * 5_000_001, "limit of 5,000,000 bytes", 1, id="huge"),
    ],
)
def test_names_the_cause(data, cause, line):
    with pytest.raises(SourceError, match=cause) as caught:
        decode(data)
    assert caught.value.line == line
