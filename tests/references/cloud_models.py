"""Holds the boto3 and googleapiclient models against the services' own descriptions.

    pip install botocore google-api-python-client
    python tests/references/cloud_models.py

Prints each operation that a model takes for a read, or for only adding, while its description
says otherwise, and exits 1 if there is any. An operation that has been read and found harmless
goes into one of the lists below.
"""

import json
import re
import sys
from importlib.resources import files

from flake8_effects.catalog.library import Catalog

AWS_CLIENT = "botocore.client.BaseClient"
GOOGLE_RESOURCE = "googleapiclient.discovery.Resource"

ACTS = re.compile(
    r"\s*(Creates|Starts|Initiates|Sends|Deletes|Updates|Marks|Registers|Stores|Saves|Issues"
    r"|Runs|Used by|Rotates|Invalidates|Resets|Uploads|Provisions|Executes)\b"
)
WRITES_ELSEWHERE = re.compile(r"(?i)destinations3\w*|autocreate|output(config|location)")
# Their descriptions start with one of those verbs, and go on to describe a read.
AWS_READS = {
    *("describe_topic_refresh_schedule", "get_certificate_signing_request", "get_mapping"),
    *("get_execution_preview", "get_rightsizing_recommendation", "list_aliases"),
}
# They run a query, or answer with a long-running operation that only prepares what is read.
GOOGLE_READS = {
    *("download", "get", "getAction", "getEntityType", "getHealth", "getMembershipGraph"),
    *("getVersion", "dfareporting.reportData.query"),
}
# They take a PUT, and refuse a name that is taken or leave it as it is.
GOOGLE_ADDITIONS = {"add", "create"}

CATALOG = Catalog()


def aws_problems():
    import botocore.session
    from botocore import xform_name

    session = botocore.session.get_session()
    for service in session.get_available_services():
        description = session.get_service_model(service)
        for operation in map(description.operation_model, description.operation_names):
            name, verb = xform_name(operation.name), operation.http["method"]
            does = CATALOG.calls(AWS_CLIENT, name)[-1].does
            text = re.sub("<[^>]+>", "", operation.documentation)
            members = operation.input_shape.members if operation.input_shape else ()
            acts = verb in ("PUT", "PATCH", "DELETE") or ACTS.match(text)
            acts = acts or any(map(WRITES_ELSEWHERE.fullmatch, members))
            is_wrong_read = does == ("fetch",) and acts and name not in AWS_READS
            replaces = verb == "DELETE" or re.match(
                r"\s*\w+ or (updates|overwrites|replaces)", text
            )
            yield (
                is_wrong_read or (does == ("send",) and replaces)
            ) and f"{service} {name}: {does}"


def google_methods(resource, path=()):
    for name, method in resource.get("methods", {}).items():
        yield path, name, method
    for name, inner in resource.get("resources", {}).items():
        yield from google_methods(inner, (*path, name))


def google_result(owner, name, has_arguments, has_body=False):
    def holds(condition):
        given = has_arguments if condition.argument.keywords == ("*",) else has_body
        return given is condition.operand

    entries = CATALOG.calls(owner, name)
    return next(entry for entry in entries if all(map(holds, entry.when))).returns.name


def google_problems():
    documents = files("googleapiclient") / "discovery_cache" / "documents"
    for document in sorted(documents.iterdir(), key=str):
        for path, name, method in google_methods(json.loads(document.read_bytes())):
            owner = GOOGLE_RESOURCE
            for step in path:
                owner = google_result(owner, step, has_arguments=False)
                if not owner.startswith("googleapiclient.discovery."):
                    yield f"{method['id']}: the resource {step} is taken for a method"
                    break
            else:
                request = google_result(owner, name, True, "request" in method)
                yield google_problem(request.rpartition(".")[2], name, method)


def google_problem(request, name, method):
    verb, answer = method["httpMethod"], method.get("response", {}).get("$ref", "")
    if request in ("FetchingRequest", "QueryingRequest"):
        is_job = answer.endswith("Operation") and "operation" not in method["id"].lower()
        acts = ACTS.match(method.get("description", "")) and method["id"] not in GOOGLE_READS
        acts = acts or verb not in ("GET", "POST")
        is_wrong = acts or (is_job and name not in GOOGLE_READS)
    else:
        is_wrong = request == "SendingRequest" and verb != "POST" and name not in GOOGLE_ADDITIONS
    return is_wrong and f"{method['id']}: {request}"


def main():
    outcomes = [*aws_problems(), *google_problems()]
    problems = [each for each in outcomes if each]
    print(*problems, f"{len(problems)} of {len(outcomes)} operations disagree", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
