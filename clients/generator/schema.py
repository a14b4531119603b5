"""Reads the JSON Schema into the few shapes that the protocol has."""

import re
from dataclasses import dataclass, field
from typing import Any

Schema = Any

NOTICE = "Generated from schema.json by clients/generate. Do not edit."
SCALARS = ("string", "integer", "number", "boolean")


@dataclass(frozen=True)
class Type:
    # It is one of SCALARS, or any, list, map, struct, union, enum or either.
    kind: str
    # A struct, a union, an enum and an either have a name.
    name: str = ""
    item: "Type | None" = None
    # A list may have a fixed length.
    length: int | None = None

    @property
    def element(self) -> "Type":
        assert self.item is not None
        return self.item


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    doc: str
    is_required: bool
    is_nullable: bool


@dataclass(frozen=True)
class Struct:
    name: str
    doc: str
    fields: list[Field]
    # A variant of a union has a tag. It may also have all the fields of another struct.
    tag: str = ""
    extends: str = ""

    @property
    def answer(self) -> str | None:
        """The struct that answers a query, which its description names."""
        named = re.match(r"Gives (?:an? )?`(\w+)`", self.doc)
        return named[1] if named else None


@dataclass(frozen=True)
class Union:
    name: str
    doc: str
    tag_field: str
    variants: list[Struct]


@dataclass(frozen=True)
class Enum:
    name: str
    doc: str
    values: list[str]
    # Whether a game's own services, or a later release, may add values.
    is_open: bool


@dataclass
class Protocol:
    structs: list[Struct] = field(default_factory=list)
    unions: list[Union] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    # The types that are one of several, with no tag to tell which.
    eithers: dict[str, list[Type]] = field(default_factory=dict)


def pascal_case(name: str) -> str:
    return name.title().replace("_", "")


def read_protocol(document: Schema) -> Protocol:
    reader = Reader(document["$defs"])
    protocol = Protocol()
    for name, schema in reader.definitions.items():
        kind = reader.kind_of(name)
        if kind == "enum":
            values = values_of(schema)
            protocol.enums.append(Enum(name, doc_of(schema), values, "anyOf" in schema))
        elif kind == "union":
            protocol.unions.append(reader.union(name, schema))
        elif kind == "either":
            protocol.eithers[name] = [reader.type(it) for it in schema["anyOf"]]
        elif not name.endswith("Event"):
            protocol.structs.append(Struct(name, doc_of(schema), reader.fields(schema)))
    # The schema has the controls only as a message, but a client also makes them apart.
    messages = next(it for it in protocol.unions if it.name == "ClientMessage")
    controls = next(it for it in messages.variants if it.tag == "controls")
    doc = "A setting of a ship's controls. What is left out stays as it was."
    protocol.structs.append(Struct("Controls", doc, controls.fields))
    return protocol


def doc_of(schema: Schema) -> str:
    text = schema.get("description", "") if isinstance(schema, dict) else ""
    return " ".join(text.split())


def alternatives(schema: Schema) -> list[Schema]:
    return list(schema.get("oneOf", schema.get("anyOf", [schema])))


def values_of(schema: Schema) -> list[str]:
    lists = [
        it.get("enum", [it["const"]] if "const" in it else [])
        for it in alternatives(schema)
    ]
    return [value for values in lists for value in values]


def referred_name(schema: Schema) -> str:
    return str(schema.get("$ref", "").rpartition("/")[2])


class Reader:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions

    def kind_of(self, name: str) -> str:
        schema = self.definitions[name]
        if all(it.get("type") == "string" for it in alternatives(schema)):
            return "enum"
        if "oneOf" in schema:
            return "union"
        return "either" if "anyOf" in schema else "struct"

    def type(self, schema: Schema) -> Type:
        if schema is True:
            return Type("any")
        if "anyOf" in schema:
            (only,) = (it for it in schema["anyOf"] if it.get("type") != "null")
            return self.type(only)
        if name := referred_name(schema):
            return Type(self.kind_of(name), name)
        kind = schema.get("type", "any")
        if isinstance(kind, list):
            (kind,) = (it for it in kind if it != "null")
        if kind == "array":
            item = self.type(schema["items"])
            return Type("list", item=item, length=schema.get("maxItems"))
        if kind == "object":
            return Type("map", item=self.type(schema["additionalProperties"]))
        if kind not in (*SCALARS, "any"):
            raise ValueError(f"no client has a type for {schema}")
        return Type(kind)

    def fields(self, schema: Schema, tag_field: str = "") -> list[Field]:
        required = schema.get("required", [])
        return [
            Field(name, self.type(it), doc_of(it), name in required, is_nullable(it))
            for name, it in schema.get("properties", {}).items()
            if name != tag_field
        ]

    def union(self, name: str, schema: Schema) -> Union:
        tag_field = "kind" if name == "Event" else "type"
        variants = []
        for variant in schema["oneOf"]:
            if "properties" not in variant:
                variant = self.definitions[referred_name(variant)]
            # Only the variant that stands for those of later releases has no tag.
            if tag := variant["properties"][tag_field].get("const"):
                fields = self.fields(variant, tag_field)
                whole_name = pascal_case(tag) + name
                extends = referred_name(variant)
                doc = doc_of(variant)
                variants.append(Struct(whole_name, doc, fields, tag, extends))
        return Union(name, doc_of(schema), tag_field, variants)


def is_nullable(schema: Schema) -> bool:
    if schema is True:
        return False
    kinds = [it.get("type", []) for it in alternatives(schema)]
    return any(
        kind == "null" or (isinstance(kind, list) and "null" in kind) for kind in kinds
    )
