extends RefCounted
## Plays the steps of a recording. clients/conformance/README.md has their format.

const Reader := preload("res://addons/orrery/json_reader.gd")
const TOLERANCE := 0.002

var scene := OrreryScene.new()
var decoder: OrreryDecoder

var _pilot: OrreryPilot
var _given: Dictionary


static func read(name: String) -> Array:
	var path := ProjectSettings.globalize_path("res://").path_join("../conformance/%s.jsonl" % name)
	return Array(FileAccess.get_file_as_string(path).split("\n", false)).map(JSON.parse_string)


## Compares what the add-on gives, which may be one of its classes, with a recording's JSON.
static func is_close(actual: Variant, expected: Variant) -> bool:
	if expected is float:
		return (actual is float or actual is int) and absf(actual - expected) <= TOLERANCE
	if expected is Array:
		if actual == null or actual.size() != expected.size():
			return false
		return range(expected.size()).all(
			func(place: int) -> bool: return is_close(actual[place], expected[place])
		)
	if expected is Dictionary:
		if actual == null or (actual is Dictionary and actual.size() != expected.size()):
			return false
		if actual is OrreryWire.Entity and actual.components.size() + 1 != expected.size():
			return false
		return expected.keys().all(
			func(name: String) -> bool: return is_close(actual.get(name), expected[name])
		)
	return actual == expected


func _init(first_line: Dictionary) -> void:
	var welcome := OrreryWire.Welcome.read(first_line.welcome, Reader.new())
	decoder = OrreryDecoder.new(welcome.tick_rate)
	_pilot = OrreryPilot.new(first_line.ship, scene, welcome)
	scene.object_created.connect(_note.bind("created"))
	scene.object_changed.connect(_note.bind("changed"))
	scene.object_removed.connect(_note.bind("removed").unbind(1))
	scene.effect_reached.connect(_note.bind("effects"))


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		scene.free()


## Returns the name of what the step gives wrongly, or "".
func play(step: Dictionary) -> String:
	_given = {"created": [], "changed": [], "removed": [], "effects": []}
	if step.has("frame"):
		_run_frame(step.frame, step.input)
	elif step.has("json"):
		scene.apply(OrreryWire.View.read(step.json, Reader.new()))
	for hex: String in step.get("binary", []):
		var view := decoder.read(hex.hex_decode())
		if view:
			scene.apply(view)
	var gives: Dictionary = step.get("gives", {})
	for name: String in gives:
		if not _is_right(name, gives[name]):
			return name
	return decoder.failure


func _note(thing: RefCounted, list: String) -> void:
	_given[list].append(thing.id if thing is OrreryObject else thing)


func _run_frame(seconds: float, input: Dictionary) -> void:
	_pilot.forward = input.get("forward", 0.0)
	_pilot.left = input.get("left", 0.0)
	_pilot.turn = input.get("turn", 0.0)
	_pilot.fire = input.get("fire", false)
	_pilot.groups.assign(input.get("groups", []))
	_pilot.aim = Vector2(input.aim[0], -input.aim[1]) if input.has("aim") else Vector2.INF
	scene.followed = scene.find(_pilot.ship)
	scene.advance(seconds)
	_given.controls = _pilot.fly(seconds)
	_given.shown_tick = scene.shown_tick()


func _is_right(name: String, expected: Variant) -> bool:
	match name:
		"changed":
			return expected.all(_given.changed.has)
		"poses":
			return expected.keys().all(func(id: String) -> bool: return _is_at(id, expected[id]))
		"entities":
			var entity_of := func(object: OrreryObject) -> Variant: return object.entity
			return is_close(Array(scene.objects.values()).map(entity_of), expected)
	return is_close(_given[name], expected)


func _is_at(id: String, pose: Array) -> bool:
	var actual := scene.transform_of(scene.find(id))
	var turn := angle_difference(-actual.get_rotation(), pose[2])
	return is_close([actual.origin.x, -actual.origin.y, turn], [pose[0], pose[1], 0.0])
