import pytest
from classified import soup
from remote_kinds import with_input

from flake8_effects.catalog.holes import CHOSEN
from flake8_effects.catalog.urls import HostChoice, host_choice, host_target, resolved, under_base

CHOICES = {
    HostChoice.OPEN: """
        <chosen> <chosen>/a https://<chosen> https://<chosen>/a //<chosen> https://api.<chosen>/
        https://<chosen>.a.invalid/ <chosen>://<chosen> <chosen>/to/https://a.invalid
        https://<chosen>:8080""",
    HostChoice.BY_A_TRICK: """
        https://a.invalid<chosen> http://localhost:<chosen>/ https://u:<chosen>@a.invalid
        <chosen>://a.invalid <text><chosen> https://<text><chosen>""",
    HostChoice.NONE: """
        https://a.invalid/<chosen> https://a.invalid?u=<chosen> /a/<chosen> /a?u=https://<chosen>
        https://n<operand>.a.invalid http://localhost:<operand>/ <text>/<chosen> https://<text>/a
        items/<chosen> <text>//<chosen>/a <text>?q=<chosen>""",
}


@pytest.mark.parametrize(
    ("choice", "url"), [(choice, url) for choice, urls in CHOICES.items() for url in urls.split()]
)
def test_host_choice(choice, url):
    assert host_choice(with_input(url)) is choice


def test_quoting_does_not_keep_the_caller_out_of_the_host():
    url = with_input("https://<operand>/a")
    assert host_choice(url, quotes_input=True) is HostChoice.BY_A_TRICK


def most_say(urls):
    return max(map(host_choice, urls), key=lambda choice: choice.value)


@pytest.mark.parametrize(
    ("reference", "joined", "sent_by_a_client"),
    [
        ("<chosen>", HostChoice.OPEN, HostChoice.OPEN),
        ("/<chosen>", HostChoice.BY_A_TRICK, HostChoice.NONE),
        ("/items/<chosen>", HostChoice.NONE, HostChoice.NONE),
        ("items/<chosen>", HostChoice.NONE, HostChoice.NONE),
        ("https://<chosen>/", HostChoice.OPEN, HostChoice.OPEN),
    ],
)
def test_a_url_that_can_replace_its_base(reference, joined, sent_by_a_client):
    base, reference = "https://a.invalid/v1/", with_input(reference)
    assert most_say(resolved(base, reference)) is joined
    assert most_say(under_base(base, reference)) is sent_by_a_client
    assert most_say(under_base("a.invalid", reference)) is HostChoice.NONE


@pytest.mark.parametrize(
    ("url", "host", "detail", "chosen"),
    [
        ("https://API.a.invalid/v1//items/<chosen>?key=s", "api.a.invalid", "GET /v1/items/{}", 0),
        ("https://me:secret@a.invalid:8443", "a.invalid", "GET", 0),
        ("http://[::1]:80/a", "[::1]", "GET /a", 0),
        ("https://a.invalid<text>", "a.invalid", "GET /{}", 0),
        ("https://<text>.a.invalid/", "{}.a.invalid", "GET /", 0),
        ("<text>/items", "{}", "GET /items", 0),
        ("<text>//v2/items", "{}", "GET /v2/items", 0),
        ("items/<text><operand>", "{}", "GET /items/{}", 0),
        ("<chosen>", "{}", "GET", 1),
    ],
)
def test_target(url, host, detail, chosen):
    assert host_target(with_input(url), "read", "GET") == ("host", host, "read", chosen, detail)


def test_any_text_has_a_target_of_one_line():
    for text in soup(["https:", "/", "//", "?", "#", "@", ":", "[", "]", "a", CHOSEN], count=1000):
        for url in (*resolved(text, text[::-1]), *under_base(text, text[::-1])):
            target = host_target(url, "read", "GET")
            assert target.name
            assert "\n" not in target.name + target.detail
