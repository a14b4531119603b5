extends RefCounted
## Chooses which moment of the zone to show.
##
## That moment trails the latest view by just enough that the next view has nearly always come
## before it is needed. So the delay follows the network's jitter.

## The delay follows this many of the last views.
const WINDOW := 128
## This share of the views may come too late.
const LATE_SHARE := 0.05
## The shown time runs at most this share too fast or too slow, to reach its delay.
const MAX_SLEW := 0.1
## From further off than this, the shown time jumps.
const MAX_DRIFT_S := 0.25
## The shown time runs at most this far beyond the latest view.
const MAX_EXTRAPOLATION_S := 0.25
## After this long without a view, the zone has paused, and its latest view is shown as it is.
const PAUSE_S := 1.0
## The zone's rate is measured over at least this time.
const MIN_SPAN_S := 1.0
## A smaller difference of rate is more likely jitter than a change of the galaxy's speed.
const NOTABLE_SHARE := 0.15

## The game's time. Until it first passes, the latest view is shown as it is.
var now := 0.0
## The time on the zone's clock that is shown.
var shown := 0.0
## The shown time is kept from falling behind this tick.
var earliest_tick := -INF
var latest: Arrival

## The last views, oldest first.
var _arrivals: Array[Arrival]


class Arrival:
	## The game's time when the view came.
	var at: float
	## The zone's clock.
	var seconds: float
	var tick: int
	var dilation: int


func note_view(view: OrreryWire.View) -> void:
	var arrival := Arrival.new()
	arrival.at = now
	arrival.seconds = view.seconds
	arrival.tick = view.tick
	arrival.dilation = maxi(1, view.dilation)
	var last := null if view.snapshot else latest
	# Another subscription to the zone may have brought this view, or a later one, already.
	if last and last.tick > arrival.tick:
		return
	var follows_on := last != null and now > 0 and not _is_stale()
	if not follows_on or last.seconds > arrival.seconds or last.dilation != arrival.dilation:
		_arrivals.clear()
		shown = arrival.seconds
	elif last.seconds == arrival.seconds:
		return
	if _arrivals.size() == WINDOW:
		_arrivals.remove_at(0)
	_arrivals.append(arrival)
	latest = arrival


## The zone's seconds in one of the game's.
func rate() -> float:
	if latest == null:
		return 1.0
	var first := _arrivals[0]
	var usual := 1.0 / latest.dilation
	if latest.at - first.at < MIN_SPAN_S:
		return usual
	var measured := (latest.seconds - first.seconds) / (latest.at - first.at)
	return measured if absf(measured / usual - 1) > NOTABLE_SHARE else usual


func shown_tick() -> float:
	return latest.tick + (shown - latest.seconds) * _ticks_per_zone_second() if latest else 0.0


func advance(frame_s: float) -> void:
	now += frame_s
	if latest == null:
		return
	if _arrivals.size() < 2 or _is_stale():
		shown = latest.seconds
		return
	var zone_rate := rate()
	var step := frame_s * zone_rate
	var drift := _wanted(zone_rate) - (shown + step)
	var is_far_off := absf(drift) > MAX_DRIFT_S * zone_rate
	shown += step + (drift if is_far_off else clampf(drift, -MAX_SLEW * step, MAX_SLEW * step))
	shown = minf(shown, latest.seconds + MAX_EXTRAPOLATION_S * zone_rate)


func _is_stale() -> bool:
	return now - latest.at >= PAUSE_S


## Returns 0 while that is unknown.
func _ticks_per_zone_second() -> float:
	var first := _arrivals[0]
	if latest.tick <= first.tick:
		return 0.0
	return (latest.tick - first.tick) / (latest.seconds - first.seconds)


## The latest time to show at which few of the last views would have come too late.
func _wanted(zone_rate: float) -> float:
	var limits := PackedFloat64Array()
	for place: int in _arrivals.size() - 1:
		# A view is needed once the shown time has reached the view before it.
		limits.append(_arrivals[place].seconds + (now - _arrivals[place + 1].at) * zone_rate)
	limits.sort()
	var buffered := limits[int(limits.size() * LATE_SHARE)]
	var ticks_per_s := _ticks_per_zone_second()
	if ticks_per_s == 0:
		return buffered
	return maxf(buffered, latest.seconds + (earliest_tick - latest.tick) / ticks_per_s)
