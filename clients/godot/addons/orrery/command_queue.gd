extends RefCounted
## The commands that have no result yet. A command keeps its sequence number through every
## reconnection, so it takes effect once at most, and once exactly if it has a result.

const Link := preload("link.gd")
## The server takes this many commands that await a result.
const MAX_UNSETTLED := 32
## After one of these refusals, the command's sequence number is still unused.
const LEAVES_A_GAP: PackedStringArray = ["malformed", "too_large"]

## The commands, in the order of their sequence numbers.
var _pending: Dictionary[int, Pending]
var _last_sequence := 0
var _has_started := false


class Pending:
	signal settled(outcome: OrreryWire.Outcome)

	var command: Dictionary
	var is_sent := false


## The outcome of a command that has had no result, with the problem's code for its reason.
static func failed(problem: OrreryWire.Problem) -> OrreryWire.Outcome:
	var outcome := OrreryWire.Outcome.new()
	outcome.reason = problem.code
	outcome.data = problem
	return outcome


## Returns the signal that gives the command's outcome.
func add(command: Dictionary) -> Signal:
	_last_sequence += 1
	return _put(_last_sequence, command).settled


func send_unsent(link: Link) -> void:
	var count := 0
	for sequence: int in _pending:
		var pending := _pending[sequence]
		if not pending.is_sent:
			link.send({"type": "command", "sequence": sequence, "command": pending.command})
			pending.is_sent = true
		count += 1
		if count == MAX_UNSETTLED:
			return


## Prepares to send everything on a new link. The commands that the galaxy lacks are numbered to
## follow its last. Later, their numbers change only if it has gone back, or has forgotten this
## client.
func restart(last_durable: int) -> void:
	var before := _pending
	_pending = {}
	_last_sequence = last_durable
	for sequence: int in before:
		var is_durable := _has_started and sequence <= last_durable
		if not is_durable:
			_last_sequence += 1
		before[sequence].is_sent = false
		_pending[sequence if is_durable else _last_sequence] = before[sequence]
	_has_started = true


func settle(sequence: int, outcome: OrreryWire.Outcome) -> void:
	var pending: Pending = _pending.get(sequence)
	if pending:
		_pending.erase(sequence)
		pending.settled.emit(outcome)


## Whether the galaxy waits for a command that this client is done with.
func reveals_gap(problem: OrreryWire.Problem) -> bool:
	if problem.sequence == null or problem.last_sequence == null:
		return false
	return _pending.has(problem.sequence) and not _pending.has(problem.last_sequence + 1)


func retry(sequence: int) -> void:
	if _pending.has(sequence):
		_pending[sequence].is_sent = false


func refuse(sequence: int, problem: OrreryWire.Problem) -> void:
	var pending: Pending = _pending.get(sequence)
	if pending and problem.code in LEAVES_A_GAP:
		# Later commands may be on their way, so an unused number must still be used up.
		_put(sequence, OrreryWire.Commands.noop())
		pending.settled.emit(failed(problem))
	else:
		settle(sequence, failed(problem))


func abandon(problem: OrreryWire.Problem) -> void:
	for sequence: int in _pending.keys():
		settle(sequence, failed(problem))


func _put(sequence: int, command: Dictionary) -> Pending:
	var pending := Pending.new()
	pending.command = command
	_pending[sequence] = pending
	return pending
