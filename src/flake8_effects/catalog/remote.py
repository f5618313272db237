"""What the classifiers of requests and messages share."""

from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.words import word_table
from flake8_effects.results import MUTATING, Access, Behaviour
from flake8_effects.taxonomy import Effect


def runtime_request(detail: str) -> Behaviour:
    return behaviour("runtime", detail)._replace(effects=(Effect.NETWORK,))


def host_of_package(package: str) -> str:
    """Where a client library's calls usually go, or nothing if it is not known as one."""
    return word_table("http", "hosts").get(package, "")


def access_of(found: Behaviour) -> Access:
    """What a call does to its host. One that may do anything counts as a write."""
    if Effect.DESTRUCTIVE in found.effects:
        return "delete"
    return "write" if found.side_effect_class in MUTATING or found.open_ended else "read"
