"""Writes the protocol as TypeScript types, which have no code."""

from .schema import NOTICE, Field, Protocol, Struct, Type, Union

PLAIN = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "any": "unknown",
}


def generate(protocol: Protocol) -> str:
    blocks = [f"// {NOTICE}"]
    for enum in protocol.enums:
        values = [f'"{value}"' for value in enum.values]
        values += ["(string & {})"] if enum.is_open else []
        blocks.append(comment(enum.doc) + alias(enum.name, values))
    for name, types in protocol.eithers.items():
        blocks.append(alias(name, [type_name(it) for it in types]))
    blocks += [interface(struct) for struct in protocol.structs]
    for union in protocol.unions:
        names = [variant.name for variant in union.variants]
        blocks.append(comment(union.doc) + alias(union.name, names))
        blocks += [interface(variant, union) for variant in union.variants]
        if union.name == "Query":
            blocks.append(answers(union))
    return "\n\n".join(blocks) + "\n"


def comment(doc: str, indent: str = "") -> str:
    return f"{indent}/** {doc} */\n" if doc else ""


def alias(name: str, types: list[str]) -> str:
    return f"export type {name} =" + "".join(f"\n  | {it}" for it in types) + ";"


def type_name(type: Type) -> str:
    if type.kind == "map":
        return f"Record<string, {type_name(type.element)}>"
    if type.kind == "list":
        item = type_name(type.element)
        return f"[{', '.join([item] * type.length)}]" if type.length else f"{item}[]"
    return type.name or PLAIN[type.kind]


def member(field: Field) -> str:
    mark = "" if field.is_required else "?"
    null = " | null" if field.is_nullable else ""
    declaration = f"  {field.name}{mark}: {type_name(field.type)}{null};\n"
    return comment(field.doc, "  ") + declaration


def interface(struct: Struct, union: Union | None = None) -> str:
    extends = f" extends {struct.extends}" if struct.extends else ""
    tag = f'  {union.tag_field}: "{struct.tag}";\n' if union else ""
    members = tag + "".join(member(field) for field in struct.fields)
    declaration = f"export interface {struct.name}{extends} {{\n{members}}}"
    return comment(struct.doc) + declaration


def answers(queries: Union) -> str:
    members = [f"  {it.tag}: {it.answer or 'unknown'};\n" for it in queries.variants]
    declaration = f"export interface Answers {{\n{''.join(members)}}}"
    return comment("What answers each type of query.") + declaration
