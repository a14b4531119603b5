extends RefCounted
## What was last sent of one entity in a binary view, in the format's own units.

const BitReader := preload("bit_reader.gd")
const MAX_GAP_STEPS := 1000
const RADIANS_PER_UNIT := TAU / 4096.0

var id: String
var x := 0
var y := 0
var heading := 0
## The last status that came as JSON. Its figures may have changed since.
var status_json: Variant

var _velocity_x := 0
var _velocity_y := 0
var _trend_x := 0
var _trend_y := 0
var _heading_trend := 0
## The zone's clock when the motion was sent.
var _sent_at := 0
var _hull := 0
var _vitals: PackedInt64Array
var _controls: PackedInt64Array


func _init(entity_id: String) -> void:
	id = entity_id


func read_motion(bits: BitReader, clock: int, tick_rate: int) -> PackedFloat64Array:
	var steps := clampi(clock - _sent_at, 0, MAX_GAP_STEPS)
	var order := 6 if steps > 1 else 0
	# A trend is used, and kept, only from one step to the next.
	var trends := int(steps == 1)
	_sent_at = clock

	var change := trends * _trend_x + bits.signed(order)
	var doubled := 2 * _velocity_x * steps + change * (steps + 1)
	@warning_ignore("integer_division")
	x += doubled * 5 / (2 * tick_rate) + bits.signed(order)
	_velocity_x += change
	_trend_x = trends * change

	change = trends * _trend_y + bits.signed(order)
	doubled = 2 * _velocity_y * steps + change * (steps + 1)
	@warning_ignore("integer_division")
	y += doubled * 5 / (2 * tick_rate) + bits.signed(order)
	_velocity_y += change
	_trend_y = trends * change

	change = trends * _heading_trend + bits.signed(order)
	heading = ((heading + change + 2048) & 4095) - 2048
	_heading_trend = trends * (((change + 2048) & 4095) - 2048)
	return [
		x / 100.0, y / 100.0, _velocity_x / 20.0, _velocity_y / 20.0, heading * RADIANS_PER_UNIT
	]


func read_health(bits: BitReader) -> OrreryWire.Health:
	var health := OrreryWire.Health.new()
	health.shield = bits.bits(1) == 1
	_hull = (_hull + bits.signed(0)) & 255
	health.hull = _hull / 100.0
	return health


func read_vitals(bits: BitReader) -> void:
	_add_differences(bits, _vitals, 3)


## The last status that came as JSON, with the latest vitals put in.
func status_with_vitals(bits: BitReader) -> OrreryWire.Status:
	var status := OrreryWire.Status.read(status_json, bits)
	status.hull = _vitals[0] / 1000.0
	status.temperature = _vitals[1]
	status.charge = _vitals[2]
	return status


func read_controls(bits: BitReader) -> OrreryWire.AppliedControls:
	_add_differences(bits, _controls, 7)
	var controls := OrreryWire.AppliedControls.new()
	controls.forward = _controls[0] / 100.0
	controls.left = _controls[1] / 100.0
	controls.turn = _controls[2] / 100.0
	for group: int in 8:
		if _controls[3] & (1 << group):
			controls.fire.append(group)
	if _controls[4] > 0:
		controls.tick = _controls[4] - 1
	if _controls[5] > 0:
		controls.arrived = _controls[5] - 1
	controls.rewind = _controls[6]
	return controls


static func _add_differences(bits: BitReader, figures: PackedInt64Array, count: int) -> void:
	figures.resize(count)
	for place: int in count:
		figures[place] += bits.signed(0)
