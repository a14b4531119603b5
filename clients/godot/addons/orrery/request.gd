extends RefCounted
## A query or a ping that awaits its answer.

## Gives the answer, or an [OrreryWire.Problem].
signal answered(answer: Variant)

const Link := preload("link.gd")

var id: int
## When the request was last sent.
var sent_at_ms: int

var _message: Dictionary


func _init(message: Dictionary) -> void:
	_message = message


## Makes the message that asks for it, on the first link or on a later one.
func to_message() -> Dictionary:
	sent_at_ms = Time.get_ticks_msec()
	return _message.merged({"id": id})


## Takes a message that has its id. Returns whether that was the last.
func take(message: Link.Message) -> bool:
	answered.emit(message.value)
	return true


func fail(problem: OrreryWire.Problem) -> void:
	answered.emit(problem)
