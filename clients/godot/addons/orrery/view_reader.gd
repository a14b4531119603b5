extends RefCounted
## Reads the records of one subscription's binary views, from a snapshot on.

enum Tag { MOVE, CHANGE, EFFECT, REMOVE, HEADER, END }
enum Part {
	COMPONENTS = 1,
	CONTROLS = 2,
	VITALS = 4,
	CONDITION = 8,
	MOTION = 16,
	STANCE = 32,
	LOOK = 64,
	NEW = 128,
}
enum Kind { SHOT, BEAM, HIT, DEATH, PING }

const Baseline := preload("baseline.gd")
const BitReader := preload("bit_reader.gd")
const STANCES: PackedStringArray = ["own", "ally", "contact", "hostile", "charted"]
const LAYERS: PackedStringArray = ["shield", "armour", "hull"]
const REASONS: PackedStringArray = [
	"destroyed", "docked", "jumped", "lost", "out_of_range", "gone", "replaced"
]
const EFFECTS: PackedStringArray = [
	"shot", "beam", "hit", "death", "ping", "dock", "undock", "jump", "arrival"
]

var _tick_rate: int
var _tick := 0
var _clock := 0
var _header := {"zone": "", "dilation": 1.0, "applied": 0.0}
var _looks: Array[OrreryWire.Look]
## The entities, by handle. One that is removed stays until its handle is used again.
var _entities: Array[Baseline]
var _bits: BitReader
var _last: LastEffect


## These figures carry over from one effect of a view to the next.
class LastEffect:
	var kind := 0
	var age := 0
	var ship := 0
	var speed := 0
	var reach := 0
	var damage := 0


func _init(tick_rate: int) -> void:
	_tick_rate = tick_rate


## Whatever goes wrong is left in the failure of [param bits].
func read(bits: BitReader) -> OrreryZoneView:
	_bits = bits
	_last = LastEffect.new()
	_tick += bits.signed(0)
	_clock += bits.signed(0)
	var view := OrreryZoneView.new()
	var handle := -1
	var tag := bits.unsigned(0)
	while tag != Tag.END and bits.failure.is_empty():
		if tag <= Tag.CHANGE:
			handle += 1 + bits.signed(0)
			_read_change(view, handle, Part.MOTION if tag == Tag.MOVE else bits.bits(8))
		elif tag == Tag.EFFECT:
			view.effects.append(_read_effect())
		elif tag == Tag.REMOVE:
			handle += 1 + bits.signed(0)
			_read_removal(view, handle)
		elif tag == Tag.HEADER:
			_header = bits.parse(bits.text())
		else:
			bits.fail_out_of_range()
		tag = bits.unsigned(0)
	view.tick = _tick
	view.seconds = float(_clock) / _tick_rate
	view.zone = bits.as_string(_header.get("zone"))
	view.dilation = bits.as_int(_header.get("dilation"))
	view.applied = bits.as_int(_header.get("applied"))
	return view


static func _listed(names: PackedStringArray, number: int) -> String:
	return names[number] if number >= 0 and number < names.size() else "other"


func _known(handle: int) -> Baseline:
	if handle >= 0 and handle < _entities.size():
		return _entities[handle]
	_bits.fail_out_of_range()
	return Baseline.new("")


func _read_removal(view: OrreryZoneView, handle: int) -> void:
	var removal := OrreryWire.Removal.new()
	removal.id = _known(handle).id
	removal.reason = _listed(REASONS, _bits.unsigned(0))
	view.removed.append(removal.id)
	view.removals.append(removal)


func _read_change(view: OrreryZoneView, handle: int, parts: int) -> void:
	if parts & ~(Part.MOTION | Part.CONDITION):
		view.changed.append(_read_entity(handle, parts))
		return
	var baseline := _known(handle)
	if parts & Part.MOTION:
		view.moved.append(baseline.id)
		view.motions.append(baseline.read_motion(_bits, _clock, _tick_rate))
	if parts & Part.CONDITION:
		view.touched.append(baseline.id)
		view.firings.append(_bits.bits(1) == 1)
		view.healths.append(baseline.read_health(_bits))


func _read_entity(handle: int, parts: int) -> OrreryWire.Entity:
	if parts & Part.NEW and handle >= 0 and handle <= _entities.size():
		_entities.resize(maxi(_entities.size(), handle + 1))
		_entities[handle] = Baseline.new(_bits.text())
	var baseline := _known(handle)
	var entity := OrreryWire.Entity.new()
	entity.id = baseline.id
	if parts & Part.LOOK:
		entity.put("look", _read_look())
	if parts & Part.STANCE:
		entity.put("stance", _listed(STANCES, _bits.unsigned(0)))
	if parts & Part.MOTION:
		entity.put("motion", baseline.read_motion(_bits, _clock, _tick_rate))
	if parts & Part.CONDITION:
		entity.put("firing", _bits.bits(1) == 1)
		entity.put("health", baseline.read_health(_bits))
	if parts & Part.VITALS:
		baseline.read_vitals(_bits)
	if parts & Part.CONTROLS:
		entity.put("controls", baseline.read_controls(_bits))
	if parts & Part.COMPONENTS:
		var components := _bits.parse(_bits.text())
		components["id"] = baseline.id
		entity.update(OrreryWire.Entity.read(components, _bits))
		baseline.status_json = components.get("status", baseline.status_json)
	if parts & Part.VITALS and baseline.status_json != null:
		entity.put("status", baseline.status_with_vitals(_bits))
	return entity


func _read_look() -> OrreryWire.Look:
	var number := _bits.unsigned(0)
	if number > _looks.size():
		_bits.fail_out_of_range()
		return null
	if number > 0:
		return _looks[number - 1]
	_looks.append(OrreryWire.Look.read(_bits.parse(_bits.text()), _bits))
	return _looks[-1]


func _read_effect() -> OrreryWire.Effect:
	_last.kind += _bits.signed(0)
	_last.age += _bits.signed(0)
	_last.ship += _bits.signed(3)
	var kind := _last.kind
	# Effects name an entity by one more than its handle, and no entity by 0.
	var ship := _known(_last.ship - 1) if _last.ship != 0 else Baseline.new("")
	var effect := OrreryWire.Effect.new()
	effect.type = _listed(EFFECTS, kind)
	effect.tick = _tick - _last.age
	effect.ship = ship.id
	@warning_ignore("integer_division")
	effect.position = [
		(ship.x / 10 + _bits.signed(5)) / 10.0, (ship.y / 10 + _bits.signed(5)) / 10.0
	]
	if kind == Kind.HIT or kind == Kind.DEATH:
		var shooter := _bits.unsigned(3)
		effect.by = _known(shooter - 1).id if shooter != 0 else ""
	if kind == Kind.SHOT or kind == Kind.BEAM:
		var direction := ((ship.heading + _bits.signed(4) + 2048) & 4095) - 2048
		effect.direction = direction * Baseline.RADIANS_PER_UNIT
	if kind == Kind.SHOT:
		_last.speed += _bits.signed(0)
		effect.speed = float(_last.speed)
	if kind == Kind.SHOT or kind == Kind.BEAM or kind == Kind.PING:
		_last.reach += _bits.signed(0)
		effect.range = float(_last.reach)
	if kind == Kind.HIT:
		effect.on = _listed(LAYERS, _bits.unsigned(0))
		_last.damage += _bits.signed(0)
		effect.damage = _last.damage / 10.0
	return effect
