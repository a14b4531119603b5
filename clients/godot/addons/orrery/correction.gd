extends RefCounted
## The difference between where an object is shown and where it is now known to be. It fades.
##
## A pose is [x, y, heading], in the zone's own axes.

## A correction shrinks by a factor of e in this time.
const SMOOTHING_S := 0.1
## A larger correction than this is a jump, and is not smoothed.
const MAX_SMOOTHED_M := 100.0

var _x := 0.0
var _y := 0.0
var _heading := 0.0
var _made_at := 0.0


## Hides that an object which was thought to be at one pose is at another.
func correct(before: PackedFloat64Array, after: PackedFloat64Array, now: float) -> void:
	var share := exp((_made_at - now) / SMOOTHING_S)
	_x = before[0] + _x * share - after[0]
	_y = before[1] + _y * share - after[1]
	_heading = angle_difference(after[2], before[2] + _heading * share)
	_made_at = now
	if _x * _x + _y * _y > MAX_SMOOTHED_M * MAX_SMOOTHED_M:
		_x = 0.0
		_y = 0.0
		_heading = 0.0


func corrected(pose: PackedFloat64Array, now: float) -> PackedFloat64Array:
	var share := exp((_made_at - now) / SMOOTHING_S)
	return [pose[0] + _x * share, pose[1] + _y * share, pose[2] + _heading * share]
