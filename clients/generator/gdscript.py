"""Writes the protocol in GDScript: a class for what is received, and a function for what is sent."""

from textwrap import indent

from .schema import NOTICE, Field, Protocol, Struct, Type, Union

# What a client sends is made by the static functions of these classes.
BUILDERS = {
    "Command": "Commands",
    "Action": "Actions",
    "Query": "Queries",
    "Topic": "Topics",
    "FirstOrder": "FirstOrders",
}
# A client only sends these, as dictionaries.
SENT_STRUCTS = ("Controls", "Handover", "Route")
# Every object has a method of this name.
RENAMED = {"call": "call_service"}
SCALARS = {
    "string": "String",
    "enum": "String",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
}
HEAD = f"""# {NOTICE}
class_name OrreryWire
## The protocol's messages. A text that is left out reads as "", and a number as null.

const Reader := preload("json_reader.gd")"""
ENTITY_METHODS = """## The names of the components that this entity has.
var components: PackedStringArray

func has(component: String) -> bool:
\treturn components.has(component)

func put(component: String, value: Variant) -> void:
\tset(component, value)
\tif not components.has(component):
\t\tcomponents.append(component)

## Takes on the components that a change has.
func update(change: Entity) -> void:
\tfor component: String in change.components:
\t\tput(component, change.get(component))"""


def generate(protocol: Protocol) -> str:
    blocks = [HEAD]
    for union in protocol.unions:
        if union.name in BUILDERS:
            functions = [builder(variant) for variant in union.variants]
            head = f"class {BUILDERS[union.name]}"
            blocks.append(comment(union.doc) + block(head, functions, "\n\n"))
        if union.name == "Query":
            blocks.append(answer_reader(union))
    received = [it for it in protocol.structs if it.name not in SENT_STRUCTS]
    blocks += [struct_class(struct) for struct in received]
    return "\n\n\n".join(blocks) + "\n"


def block(head: str, members: list[str], gap: str = "\n") -> str:
    return f"{head}:\n" + indent(gap.join(members), "\t")


def comment(doc: str) -> str:
    return f"## {doc}\n" if doc else ""


def is_dictionary(type: Type) -> bool:
    return type.kind in ("map", "union") or type.name in SENT_STRUCTS


def is_floats(type: Type) -> bool:
    return type.kind == "list" and type.element.kind == "number"


def type_name(type: Type) -> str:
    if is_dictionary(type):
        return "Dictionary"
    if is_floats(type):
        return "PackedFloat64Array"
    if type.kind == "list":
        # A typed array's items cannot be typed arrays themselves.
        return f"Array[{type_name(type.element).partition('[')[0]}]"
    return type.name if type.kind == "struct" else SCALARS.get(type.kind, "Variant")


def builder(variant: Struct) -> str:
    needed = [field for field in variant.fields if field.is_required]
    optional = [field for field in variant.fields if not field.is_required]
    parameters = [f"{it.name}: {type_name(it.type).partition('[')[0]}" for it in needed]
    parameters += [f"{it.name}: Variant = null" for it in optional]
    members = [f'"type": "{variant.tag}"']
    members += [f'"{it.name}": {it.name}' for it in variant.fields]
    message = f"{{{', '.join(members)}}}"
    result = f"Reader.without_nulls({message})" if optional else message
    name = RENAMED.get(variant.tag, variant.tag)
    head = f"static func {name}({', '.join(parameters)}) -> Dictionary"
    return comment(variant.doc) + block(head, [f"return {result}"])


def answer_reader(queries: Union) -> str:
    arms = [
        block(f'"{it.tag}"', [f"return {it.answer}.read(json, reader)"])
        for it in queries.variants
        if it.answer
    ]
    arms.append(block('"page"', ["return read_answer(query.query, json, reader)"]))
    head = "static func read_answer(query: Dictionary, json: Variant, reader: Reader) -> Variant"
    body = [block('match query.get("type")', arms), "return json"]
    return comment("Reads the answer to a query.") + block(head, body)


def read(type: Type, json: str) -> str:
    """The expression that turns JSON into a value of this type."""
    if is_dictionary(type):
        return f"reader.as_dictionary({json})"
    if is_floats(type):
        return f"reader.as_floats({json}, {type.length or 0})"
    if type.kind == "list":
        return f"reader.as_array({json})"
    if type.kind == "struct":
        return f"{type.name}.read({json}, reader)"
    if type.kind in SCALARS:
        return f"reader.as_{SCALARS[type.kind].lower()}({json})"
    return json


def declaration(field: Field) -> str:
    is_number = field.type.kind in ("integer", "number")
    may_be_null = is_number and field.is_nullable
    name = "Variant" if may_be_null else type_name(field.type)
    return f"{comment(field.doc)}var {field.name}: {name}"


def reading(owner: Struct, field: Field) -> str:
    json = f'fields.get("{field.name}")'
    lines = [f"result.{field.name} = {read(field.type, json)}"]
    if field.type.kind == "list" and not is_floats(field.type):
        append = f"result.{field.name}.append({read(field.type.element, 'item')})"
        lines = [block(f"for item: Variant in {read(field.type, json)}", [append])]
    if field.is_required and not field.is_nullable:
        return lines[0]
    if owner.name == "Entity":
        lines.append(f'result.components.append("{field.name}")')
    return block(f"if {json} != null", lines)


def struct_class(struct: Struct) -> str:
    declarations = "\n".join(declaration(field) for field in struct.fields)
    lines = [
        "var fields := reader.as_dictionary(json)",
        f"var result := {struct.name}.new()",
        *(reading(struct, field) for field in struct.fields),
        "return result",
    ]
    head = f"static func read(json: Variant, reader: Reader) -> {struct.name}"
    parts = [declarations, *([ENTITY_METHODS] if struct.name == "Entity" else [])]
    parts.append(block(head, lines))
    return comment(struct.doc) + block(f"class {struct.name}", parts, "\n\n")
