extends "correction.gd"
## Where one object is at any moment, going by its last few motions.

## A game that never advances its scene keeps this many motions of an object.
const MAX_SAMPLES := 32
## An object flies on from its last motion for at most this long.
const MAX_EXTRAPOLATION_S := 10.0

## The motions, oldest first, and the time of each on the zone's clock.
var _motions: Array[PackedFloat64Array]
var _times: PackedFloat64Array


func _init(seconds: float, motion: PackedFloat64Array) -> void:
	_times.append(seconds)
	_motions.append(motion)


## [param shown] is the time on the zone's clock that is shown, and [param now] the game's time.
func push(seconds: float, motion: PackedFloat64Array, shown: float, now: float) -> void:
	# Often the shown time lies among the earlier motions, so that this one moves nothing yet.
	var is_ahead := shown <= _times[-1] and _times[-1] < seconds
	var before: PackedFloat64Array
	if not is_ahead:
		before = _exactly_at(shown)
		if _times[-1] >= seconds:
			_motions.resize(_times.bsearch(seconds))
			_times.resize(_motions.size())
	_times.append(seconds)
	_motions.append(motion)
	while _times.size() > 1 and (_times[1] <= shown or _times.size() > MAX_SAMPLES):
		_times.remove_at(0)
		_motions.remove_at(0)
	if not is_ahead:
		correct(before, _exactly_at(shown), now)


func pose_at(shown: float, now: float) -> PackedFloat64Array:
	return corrected(_exactly_at(shown), now)


func _exactly_at(seconds: float) -> PackedFloat64Array:
	var next := _times.bsearch(seconds, false)
	var place := maxi(0, next - 1)
	var from := _motions[place]
	if next == 0 or next == _times.size():
		var flown := clampf(seconds - _times[place], -MAX_EXTRAPOLATION_S, MAX_EXTRAPOLATION_S)
		return [from[0] + from[2] * flown, from[1] + from[3] * flown, from[4]]
	var to := _motions[next]
	var share := (seconds - _times[place]) / (_times[next] - _times[place])
	return [
		lerpf(from[0], to[0], share),
		lerpf(from[1], to[1], share),
		lerp_angle(from[4], to[4], share)
	]
