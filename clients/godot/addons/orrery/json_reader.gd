extends RefCounted
## Takes typed values out of parsed JSON. A value of the wrong type sets [member failure], and reads
## as empty, so that a garbled message causes no script error.

## Why something could not be read, or "" if all could.
var failure: String


static func without_nulls(message: Dictionary) -> Dictionary:
	for name: String in message.keys():
		if message[name] == null:
			message.erase(name)
	return message


func fail(why: String) -> void:
	if failure.is_empty():
		failure = why


func parse(text: String) -> Dictionary:
	var parser := JSON.new()
	if parser.parse(text) != OK:
		fail("the server has sent text that is not JSON")
		return {}
	return as_dictionary(parser.data)


func as_dictionary(value: Variant) -> Dictionary:
	return value if _has_type(value, TYPE_DICTIONARY) else {}


func as_array(value: Variant) -> Array:
	return value if _has_type(value, TYPE_ARRAY) else []


func as_string(value: Variant) -> String:
	return value if _has_type(value, TYPE_STRING) else ""


func as_bool(value: Variant) -> bool:
	return value if _has_type(value, TYPE_BOOL) else false


func as_float(value: Variant) -> float:
	return value if _has_type(value, TYPE_FLOAT) else 0.0


## Godot parses every number as a float.
func as_int(value: Variant) -> int:
	return int(as_float(value))


## A [param length] of 0 allows any.
func as_floats(value: Variant, length: int) -> PackedFloat64Array:
	var floats := PackedFloat64Array()
	for item: Variant in as_array(value):
		floats.append(as_float(item))
	if length > 0 and floats.size() != length:
		fail("the server has sent a list of the wrong length")
		floats.resize(length)
	return floats


func _has_type(value: Variant, type: Variant.Type) -> bool:
	if typeof(value) != type:
		fail("the server has sent a message whose fields are wrong")
	return typeof(value) == type
