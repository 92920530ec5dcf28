"""Corrects the OpenAPI document where protoc-gen-openapiv2 would mislead a client generator."""

import json
import re
from pathlib import Path
from typing import Any

SPEC = Path("openapi/dlq.swagger.json")


def correct_operation(operation: dict[str, Any]) -> None:
    """Describe a raw body as bytes, and drop what is not meant for readers."""
    operation["summary"] = re.sub(r"\nbuf:lint:ignore .*", "", operation["summary"])
    success = operation["responses"]["200"]
    if success["schema"] == {"$ref": "#/definitions/HttpBody"}:
        success["schema"] = {"type": "file"}
        operation["produces"] = ["application/octet-stream", "application/json"]
    for parameter in operation.get("parameters", []):
        drop_enum_default(parameter)


def drop_enum_default(schema: dict[str, Any]) -> None:
    """Keep clients from sending an enum's zero value for a field that their user left out."""
    if "enum" in schema:
        schema.pop("default", None)


def main() -> None:
    """Rewrite the document in place."""
    # A model named Any hides the language's own Any in Python, Kotlin and Swift.
    spec = json.loads(SPEC.read_text(encoding="utf-8").replace("#/definitions/Any", "#/definitions/StatusDetail"))
    definitions = spec["definitions"]
    del definitions["Any"], definitions["HttpBody"]
    definitions["StatusDetail"] = {
        "type": "object",
        "description": "More about an error. A google.rpc.BadRequest lists the wrong fields in fieldViolations.",
        "properties": {"@type": {"type": "string", "description": "The type of the detail."}},
        "additionalProperties": {},
    }
    for definition in definitions.values():
        drop_enum_default(definition)
    for path in spec["paths"].values():
        for operation in path.values():
            correct_operation(operation)
    SPEC.write_text(json.dumps(spec, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
