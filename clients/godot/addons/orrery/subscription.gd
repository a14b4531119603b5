class_name OrrerySubscription
extends "request.gd"
## Follows a topic, through reconnections, until it is closed.

## Gives each whole view. The first one after a reconnection is a snapshot.
signal view_received(view: OrreryWire.View)
## Gives each page of the event log. None is missed or repeated through a reconnection.
signal events_received(page: OrreryWire.Events)
## Gives why the subscription has ended, or null if the game has closed it.
signal ended(problem: OrreryWire.Problem)

## The parts of a view that have come so far, joined into one.
var _partial_view: OrreryWire.View


func close() -> void:
	ended.emit(null)


func to_message() -> Dictionary:
	_partial_view = null
	return super()


func take(message: Link.Message) -> bool:
	if message.type == "events":
		_message.topic = OrreryWire.Topics.events(message.value.cursor)
		events_received.emit(message.value)
	elif message.type == "view":
		var view := _joined(message.value)
		_partial_view = view if view.more else null
		if not view.more:
			view_received.emit(view)
	return false


func fail(problem: OrreryWire.Problem) -> void:
	ended.emit(problem)


func _joined(part: OrreryWire.View) -> OrreryWire.View:
	if _partial_view == null or part.snapshot:
		return part
	_partial_view.removed.append_array(part.removed)
	_partial_view.removals.append_array(part.removals)
	_partial_view.changed.append_array(part.changed)
	_partial_view.effects.append_array(part.effects)
	_partial_view.more = part.more
	return _partial_view
