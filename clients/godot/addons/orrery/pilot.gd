class_name OrreryPilot
extends RefCounted
## Turns a player's input into controls, and shows the ship where those controls will take it.
##
## Set the input, and call [method fly] in each frame. The ship's transform in the scene answers in
## the same frame. When a view shows the ship somewhere else, the pilot flies it again from there,
## and fades the difference out.

const Flight := preload("flight.gd")
const Prediction := preload("prediction.gd")
## The clock begins this many ticks ahead of the first view.
const FIRST_LEAD := 3.0
## With no view for this long, the galaxy has paused, and the ship waits for it.
const MAX_AHEAD_S := 1.5

var ship: String
## The thrust along the nose, from -1 to 1.
var forward := 0.0
## The thrust to the left, from -1 to 1.
var left := 0.0
## The turn to the left, which is counter-clockwise on the screen, from -1 to 1.
var turn := 0.0
## The point of the scene to aim at. With [constant Vector2.INF], the aim stays as it is.
var aim := Vector2.INF
## Whether the trigger is held.
var fire := false
## The weapon groups that the trigger fires. None stands for all of them.
var groups: Array[int]
## If a view came before the last frame, how many metres it moved the predicted ship, and else -1.
var correction := -1.0

var _scene: OrreryScene
var _tick_rate: float
var _max_rewind: float
## There is none while the ship is not flying.
var _prediction: Prediction
## The triggers that were held since the last controls, so that no tap is lost.
var _tapped: Variant = false


## The scene must be given the views of the ship's surroundings.
func _init(ship_id: String, scene: OrreryScene, welcome: OrreryWire.Welcome) -> void:
	ship = ship_id
	_scene = scene
	_tick_rate = maxi(1, welcome.tick_rate)
	_max_rewind = welcome.max_rewind


## Runs one frame, and returns the controls to give to [method OrreryClient.set_controls].
func fly(delta: float) -> Array[Dictionary]:
	var object := _scene.find(ship)
	var axes: PackedFloat64Array = [_axis(forward), _axis(left), _axis(turn)]
	correction = -1.0
	_reconcile(object.entity if object else null)
	var controls := _advance(axes, delta)
	# The server judges a shot against no older a picture than this.
	_scene.playback.earliest_tick = _prediction.clock() - _max_rewind if _prediction else -INF
	if object:
		object.predicted = PackedFloat64Array()
		if _prediction and _is_in_free_flight(object.entity):
			object.predicted = _prediction.pose(axes, _scene.playback.now)
	return controls


static func _is_in_free_flight(entity: OrreryWire.Entity) -> bool:
	return not entity.handling.towed and not (entity.status and entity.status.under_orders)


## Rounds as the server does. What is not a number counts as 0.
static func _in_hundredths(value: float) -> float:
	return roundf(value * 100) / 100 if is_finite(value) else 0.0


static func _axis(value: float) -> float:
	return _in_hundredths(clampf(value, -1, 1))


func _is_predicting() -> bool:
	return _prediction and _prediction.clock() <= _prediction.seen + MAX_AHEAD_S * _tick_rate


## Takes on the latest view, if it is new.
func _reconcile(entity: OrreryWire.Entity) -> void:
	var view := _scene.playback.latest
	if not (view and entity and entity.motion and entity.handling and entity.controls):
		_prediction = null
		return
	if _prediction and _prediction.seen == view.tick:
		return
	var flight := Flight.new(entity.handling, _scene.wells.values(), 1 / _tick_rate / view.dilation)
	var state := Flight.State.new()
	state.x = entity.motion[0]
	state.y = entity.motion[1]
	state.velocity_x = entity.motion[2]
	state.velocity_y = entity.motion[3]
	state.heading = entity.motion[4]
	state.seconds = view.seconds
	if _is_predicting() and _prediction.seen <= view.tick and view.tick <= _prediction.next_tick:
		_prediction.flight = flight
		correction = _prediction.fly_again(view.tick, state, entity.controls, _scene.playback.now)
	else:
		var lead := maxf(_prediction.lead, FIRST_LEAD) if _prediction else FIRST_LEAD
		_prediction = Prediction.new(view.tick, lead, state, flight)


## Moves the clock on, and makes the controls of each tick that has ended on it.
func _advance(axes: PackedFloat64Array, delta: float) -> Array[Dictionary]:
	var all: Array[Dictionary]
	if not _is_predicting():
		_tapped = false
		return all
	var held: Variant = fire
	if fire and groups:
		held = groups.duplicate()
	_tapped = held if fire else _tapped
	var max_ticks := MAX_AHEAD_S * _tick_rate
	var ticks := delta * _scene.playback.rate() / _prediction.flight.step_s
	_prediction.advance_clock(minf(ticks, max_ticks))
	# A garbled report of lateness could put the clock years ahead.
	if _prediction.clock() - _prediction.next_tick > 10 * max_ticks:
		_prediction = null
		return all
	while _prediction.next_tick + 1 <= _prediction.clock():
		all.append(_controls(axes, _tapped if _tapped else held))
		_tapped = false
		_prediction.step(axes)
	# At a high speed, or after a long frame, the first and the last say all that matters.
	if all.size() > 2:
		all = [all[0], all[-1]]
	return all


func _controls(axes: PackedFloat64Array, triggers: Variant) -> Dictionary:
	var controls := {"ship": ship, "forward": axes[0], "left": axes[1], "turn": axes[2]}
	controls.fire = triggers
	controls.tick = _prediction.next_tick
	controls.seen = maxi(0, roundi(_scene.shown_tick()))
	if aim.is_finite():
		var x := _scene.origin[0] + aim.x - _prediction.state.x
		var y := _scene.origin[1] - aim.y - _prediction.state.y
		controls.aim = [_in_hundredths(x), _in_hundredths(y)]
	return controls
