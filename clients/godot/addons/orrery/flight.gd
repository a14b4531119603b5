extends RefCounted
## One step of a ship in free flight, as the zone takes it. docs/netcode.md gives the rule.
##
## Axes are the controls [forward, left, turn]. No figure is a [Vector2], which has only 32 bits.

## A thruster whose throttle is no more than this stays off.
const IDLE_THROTTLE := 0.01

## The zone's time in one tick.
var step_s: float

var _handling: OrreryWire.Handling
var _bodies: Array[OrreryWire.Entity]


class State:
	var x: float
	var y: float
	var velocity_x: float
	var velocity_y: float
	var heading: float
	## The time on the zone's clock.
	var seconds: float

	func pose() -> PackedFloat64Array:
		return [x, y, heading]


## Where something in an orbit is, at a time on the zone's clock.
static func orbit_pose(orbit: PackedFloat64Array, seconds: float) -> PackedFloat64Array:
	var angle := TAU * (seconds / orbit[1] + orbit[2])
	return [orbit[0] * cos(angle), orbit[0] * sin(angle), 0.0]


static func length(x: float, y: float) -> float:
	return sqrt(x * x + y * y)


func _init(handling: OrreryWire.Handling, wells: Array[OrreryObject], tick_s: float) -> void:
	_handling = handling
	step_s = tick_s
	for object: OrreryObject in wells:
		if object.entity.well and object.entity.orbit:
			_bodies.append(object.entity)


func step(state: State, axes: PackedFloat64Array) -> State:
	var sine := sin(state.heading)
	var cosine := cos(state.heading)
	var thrust := _thrust(axes)
	var gravity := _gravity(state)
	var speed := length(state.velocity_x, state.velocity_y)
	var push_x := thrust[0] * cosine - thrust[1] * sine + gravity[0]
	var push_y := thrust[0] * sine + thrust[1] * cosine + gravity[1]
	var free_x := _accelerate(state.velocity_x, cosine * speed, push_x)
	var free_y := _accelerate(state.velocity_y, sine * speed, push_y)
	var free_speed := length(free_x, free_y)
	var top_speed: float = INF if _handling.top_speed == null else _handling.top_speed
	var share := top_speed / free_speed if free_speed > top_speed else 1.0
	var next := State.new()
	next.velocity_x = free_x * share
	next.velocity_y = free_y * share
	next.x = state.x + next.velocity_x * step_s
	next.y = state.y + next.velocity_y * step_s
	next.heading = state.heading + thrust[2] * step_s
	next.seconds = state.seconds + step_s
	return next


func _accelerate(velocity: float, along_nose: float, acceleration: float) -> float:
	var turned := lerpf(velocity, along_nose, 1 - exp(-_handling.keel * step_s))
	return (turned + acceleration * step_s) * exp(-_handling.drag * step_s)


## The acceleration forward and to the left, and the rate of turn.
func _thrust(axes: PackedFloat64Array) -> PackedFloat64Array:
	var total: PackedFloat64Array = [0.0, 0.0, 0.0]
	for thruster: OrreryWire.Thruster in _handling.thrusters:
		var response := thruster.response
		var demand := response[0] * axes[0] + response[1] * axes[1] + response[2] * axes[2]
		if demand > IDLE_THROTTLE:
			for axis: int in 3:
				total[axis] += thruster.output[axis] * minf(demand, 1)
	return total


func _gravity(state: State) -> PackedFloat64Array:
	var slope_x := 0.0
	var slope_y := 0.0
	var strength := 0.0
	for body: OrreryWire.Entity in _bodies:
		var well := body.well
		var centre := orbit_pose(body.orbit, state.seconds)
		var inside := 1 - (length(state.x - centre[0], state.y - centre[1]) / well.radius) ** 2
		if inside > 0:
			var steepness := 2 * well.depth * well.exponent * inside ** (well.exponent - 1)
			slope_x += (state.x - centre[0]) * steepness / well.radius ** 2
			slope_y += (state.y - centre[1]) * steepness / well.radius ** 2
			strength = well.gravity
	var pull := -strength * length(slope_x, slope_y)
	return [pull * slope_x, pull * slope_y]
