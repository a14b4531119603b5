class_name OrreryDecoder
extends RefCounted
## The client's end of all the binary subscriptions of one connection. docs/binary-views.md
## specifies their format.

const BitReader := preload("bit_reader.gd")
const ViewReader := preload("view_reader.gd")
const CONTINUES := 1
const HAS_MORE := 2

## Why a message could not be read, or "". Later views of the connection cannot be read either.
var failure: String

var _tick_rate: int
var _subscriptions: Dictionary[int, ViewReader]
## The pieces of a view that has not come whole yet.
var _pieces: PackedByteArray


## The tick rate is the one in the server's welcome.
func _init(tick_rate: int) -> void:
	_tick_rate = maxi(1, tick_rate)


## Takes a binary message. Returns null on a [member failure], if the view goes on in a later
## message, and if it is of a subscription that has been forgotten.
func read(message: PackedByteArray) -> OrreryZoneView:
	if message.is_empty() or message[0] > CONTINUES | HAS_MORE:
		failure = "a binary message is not a view"
		return null
	_pieces = _pieces + message.slice(1) if message[0] & CONTINUES else message.slice(1)
	if message[0] & HAS_MORE:
		return null
	var bits := BitReader.new(_pieces)
	var id := bits.unsigned(0)
	var is_snapshot := bits.bits(1) == 1
	if is_snapshot:
		_subscriptions[id] = ViewReader.new(_tick_rate)
	var view := _subscriptions[id].read(bits) if _subscriptions.has(id) else null
	failure = bits.failure
	if view == null or failure:
		return null
	view.id = id
	view.snapshot = is_snapshot
	return view


## Frees what is kept for a subscription that has ended.
func forget(subscription: int) -> void:
	_subscriptions.erase(subscription)
