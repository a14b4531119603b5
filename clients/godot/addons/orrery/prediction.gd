extends "correction.gd"
## One unbroken flight of the player's ship ahead of the server.
##
## Its clock runs ahead of the server's by just enough that controls come in time. That clock's
## times are in ticks.

const Flight := preload("flight.gd")
## The lead follows this many of the last controls that the zone has reported on.
const WINDOW := 90
## This share of the controls may come late.
const LATE_SHARE := 0.05
## The clock runs at most this share too fast or too slow, to reach the lead that it should have.
const MAX_SLEW := 0.1
## Controls are remembered for this long after their tick, until the zone reports on them.
const KEPT_TICKS := 256

var flight: Flight
## The tick of the last view.
var seen: int
## How far the clock was ahead of that view when it came.
var lead: float
## The first tick for which no controls have been sent, and the ship as that tick begins.
var next_tick: int
var state: Flight.State

var _elapsed := 0.0
## The clock, less the time that has passed in the game.
var _offset: float
## For each of the last controls, the offset with which they would have come just in time.
var _needed: PackedFloat64Array
## The tick of the last controls that the zone has reported on.
var _reported := -1
## The controls that were sent, by their ticks, oldest first.
var _sent: Dictionary[int, Sent]


class Sent:
	var axes: PackedFloat64Array
	var clock_offset: float


func _init(tick: int, first_lead: float, first_state: Flight.State, first_flight: Flight) -> void:
	_offset = tick + first_lead
	flight = first_flight
	seen = tick
	lead = first_lead
	next_tick = tick
	state = first_state


func clock() -> float:
	return _elapsed + _offset


func advance_clock(ticks: float) -> void:
	_elapsed += ticks
	if _needed:
		var sorted := _needed.duplicate()
		sorted.sort()
		var wanted := sorted[-1 - int(sorted.size() * LATE_SHARE)]
		_offset += clampf(wanted - _offset, -MAX_SLEW * ticks, MAX_SLEW * ticks)


func step(axes: PackedFloat64Array) -> void:
	var sent := Sent.new()
	sent.axes = axes
	# Controls that only catch up with the clock count as sent by a clock that much slower.
	sent.clock_offset = _offset - floorf(clock() - (next_tick + 1))
	_sent[next_tick] = sent
	state = flight.step(state, axes)
	next_tick += 1


## Flies the ship from where a view has it, with the controls that the view does not show yet.
## Returns how many metres from the last prediction that ends.
func fly_again(
	tick: int, shown: Flight.State, applied: OrreryWire.AppliedControls, now: float
) -> float:
	if applied.tick != null and applied.arrived != null and applied.tick != _reported:
		_reported = applied.tick
		if _sent.has(_reported):
			_note_needed(_sent[_reported].clock_offset + (applied.arrived - _reported))
	for forgotten: int in range(seen - KEPT_TICKS, tick - KEPT_TICKS):
		_sent.erase(forgotten)
	seen = tick
	lead = clock() - tick
	var before := state
	state = shown
	for unseen: int in range(tick, next_tick):
		state = flight.step(state, _sent[unseen].axes)
	correct(before.pose(), state.pose(), now)
	return Flight.length(before.x - state.x, before.y - state.y)


## Where to show the ship: part of the way through the next tick, under the present input.
func pose(axes: PackedFloat64Array, now: float) -> PackedFloat64Array:
	var share := clampf(clock() - next_tick, 0, 1)
	var to := flight.step(state, axes)
	var heading := lerpf(state.heading, to.heading, share)
	return corrected([lerpf(state.x, to.x, share), lerpf(state.y, to.y, share), heading], now)


## The first report sets the clock, which until then was a guess.
func _note_needed(offset: float) -> void:
	if _needed.is_empty():
		_offset = maxf(_offset, offset)
	if _needed.size() == WINDOW:
		_needed.remove_at(0)
	_needed.append(offset)
