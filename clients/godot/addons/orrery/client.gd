class_name OrreryClient
extends Node
## A connection to a galaxy that mends itself. Call [method open], and give it requests at any time.
##
## Besides the server's codes, a problem's code may be "unreachable", if no shard answers, and
## "unreadable", if a message from the server was cut short or garbled.

## Is emitted at each connection, the first included.
signal connected(welcome: OrreryWire.Welcome)
## Gives why the connection was lost. The client connects again by itself.
signal interrupted(problem: OrreryWire.Problem)
## Gives a refusal that nothing awaits, such as of controls.
signal refused(problem: OrreryWire.Problem)
## Gives why the client has given up for good, unless the game has closed it.
signal ended(problem: OrreryWire.Problem)

## How far the latest token has come on its way to the server.
enum Refresh { DONE, UNSENT, SENT }

const CommandQueue := preload("command_queue.gd")
const Link := preload("link.gd")
const Reader := preload("json_reader.gd")
const Request := preload("request.gd")
const Tokens := preload("tokens.gd")
const RETRY_AFTER_MS := 200
const ASK_AGAIN_MS := 1000
const MAX_MESSAGE_BYTES := 65_535
## Controls that are older than this are not sent again on a new connection.
const CONTROLS_LAST_MS := 5000
## A request that is refused with one of these codes is sent again.
const TEMPORARY: PackedStringArray = ["too_many", "out_of_sequence", "unavailable"]
## A connection is of no more use after an error with one of these codes.
const CLOSING: PackedStringArray = ["unauthorized", "kicked", "banned", "replaced"]
const MENDABLE: PackedStringArray = ["unreachable", "unreadable", "unauthorized"]

## The addresses of shards, such as https://play.example.com. They are tried in turn.
@export var addresses: PackedStringArray = ["http://localhost:7700"]
## How many seconds to keep trying when no shard answers.
@export var patience := 60.0

## Names this sequence of commands. No two clients of a subject may share it.
var client_name := Crypto.new().generate_random_bytes(12).hex_encode()
## For a server whose certificate the system does not trust.
var tls_options: TLSOptions
## The server's answer to the latest connection, once there has been one.
var welcome: OrreryWire.Welcome
## Whether a connection is open and welcomed.
var is_online := false
## Why the client has ended, once it has.
var end_reason: OrreryWire.Problem

var _commands := CommandQueue.new()
var _requests: Dictionary[int, Request]
var _unsent_ids: Array[int]
## The latest setting of each ship's controls, for when some of them may not have arrived.
var _settings: Dictionary[String, Dictionary]
var _steered_at_ms: Dictionary[String, int]
var _last_id := 0
var _link: Link
var _dials := 0
## When a shard was last known to be there.
var _reached_at_ms := 0
## Nothing is dialled or sent before this time.
var _paused_until_ms := 0
var _token: String
var _token_source: Callable
var _token_due_ms := 0
var _is_fetching_token := false
var _has_source_failed := false
var _refresh := Refresh.DONE
## The refusal of the last token. It ends the client, unless the source gives another.
var _token_refusal: OrreryWire.Problem


func _init() -> void:
	# The connection lasts while the game is paused, and is read before anything is drawn.
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = -2


func _process(_delta: float) -> void:
	if end_reason or (_token_source.is_null() and not _token):
		return
	var now_ms := Time.get_ticks_msec()
	if _token_source.is_valid() and not _is_fetching_token and now_ms >= _token_due_ms:
		_fetch_token()
	if _link == null and now_ms >= _paused_until_ms:
		_dial()
	if _link:
		_link.poll()
	while _link:
		var message := _link.receive()
		if message == null:
			break
		_handle(message)
	if _link and _link.failure:
		_recover(_link.failure)
	_send_what_is_due()


## Connects. [param token] is a token, or a function that gets a fresh one, and may await. The
## client calls that function first, and again before each token expires.
func open(token: Variant) -> void:
	_reached_at_ms = Time.get_ticks_msec()
	if token is Callable and token.is_valid():
		_token_source = token
	elif token is String and token:
		_token = token
	else:
		_end(Link.problem("unauthorized", "neither a token nor a valid function is given"))


## Disconnects for good. Whatever awaits an answer fails.
func close() -> void:
	for request: Request in _requests.values():
		if request is OrrerySubscription:
			request.close()
	_stop(Link.problem("unreachable", "the client has been closed"))


## Sends one of [OrreryWire.Commands]. Commands run in the order of these calls, awaited or not. If
## there is no result, the outcome has an [OrreryWire.Problem] as its data, and its code as the
## reason.
func send(command: Dictionary) -> OrreryWire.Outcome:
	var obstacle := _obstacle(command)
	if obstacle:
		return CommandQueue.failed(obstacle)
	# The copy keeps a resent command the same, whatever the game does with its own dictionary.
	var settled := _commands.add(command.duplicate(true))
	_send_what_is_due()
	return await settled


## Calls one of the game's services. The outcome's data is its answer.
func call_service(service: String, fields: Dictionary) -> OrreryWire.Outcome:
	return await send(OrreryWire.Commands.call_service(service, fields))


## Asks one of [OrreryWire.Queries]. Returns the class that it names, or an [OrreryWire.Problem].
func query(question: Dictionary) -> Variant:
	var json: Variant = await _ask(Request.new({"type": "query", "query": question}))
	if json is OrreryWire.Problem:
		return json
	var reader := Reader.new()
	var answer: Variant = OrreryWire.read_answer(question, json, reader)
	return Link.problem("unreadable", reader.failure) if reader.failure else answer


## Returns the seconds that a round trip to the server takes, or -1 if there is no answer.
func ping() -> float:
	var request := Request.new({"type": "ping"})
	var pong: Variant = await _ask(request)
	return (
		(Time.get_ticks_msec() - request.sent_at_ms) / 1000.0 if pong is OrreryWire.Pong else -1.0
	)


## Follows one of [OrreryWire.Topics]. [param interest] may have a radius, a centre and a budget.
func subscribe(topic: Dictionary, interest: Dictionary = {}) -> OrrerySubscription:
	var subscription := OrrerySubscription.new(
		interest.merged({"type": "subscribe", "topic": topic})
	)
	var obstacle := _obstacle(topic)
	if obstacle:
		subscription.fail.call_deferred(obstacle)
	else:
		_add_request(subscription)
		subscription.ended.connect(_unsubscribe.bind(subscription.id).unbind(1))
	return subscription


## Sets a ship's controls. If the connection breaks, their latest setting is sent again.
func set_controls(controls: Dictionary) -> void:
	var message := {"type": "controls"}.merged(controls)
	var setting := message.merged(_settings.get(controls.ship, {}))
	setting.erase("tick")
	setting.erase("seen")
	_settings[controls.ship] = setting
	_steered_at_ms[controls.ship] = Time.get_ticks_msec()
	if is_online:
		_link.send(message)


## Replaces the token before it expires. The new one must have the same subject and role.
func refresh(token: String) -> void:
	_token = token
	_token_refusal = null
	_refresh = Refresh.UNSENT


## Says why a request cannot be sent, if it cannot.
func _obstacle(request: Dictionary) -> OrreryWire.Problem:
	# The server hangs up on a message that is far too large, which would then be resent for ever.
	if JSON.stringify(request).to_utf8_buffer().size() > MAX_MESSAGE_BYTES:
		return Link.problem("too_large", "a message may have %d bytes" % MAX_MESSAGE_BYTES)
	return end_reason


func _ask(request: Request) -> Variant:
	var obstacle := _obstacle(request.to_message())
	if obstacle:
		return obstacle
	_add_request(request)
	return await request.answered


func _add_request(request: Request) -> void:
	_last_id += 1
	request.id = _last_id
	_requests[request.id] = request
	_unsent_ids.append(request.id)
	_send_what_is_due()


func _remove_request(id: int) -> Request:
	var request: Request = _requests.get(id)
	_requests.erase(id)
	if _link:
		_link.forget(id)
	return request


func _unsubscribe(id: int) -> void:
	if _remove_request(id) and is_online:
		_link.send({"type": "unsubscribe", "id": id})


func _send_what_is_due() -> void:
	if not is_online or Time.get_ticks_msec() < _paused_until_ms:
		return
	_commands.send_unsent(_link)
	for id: int in _unsent_ids:
		if _requests.has(id):
			_link.send(_requests[id].to_message())
	_unsent_ids.clear()
	if _refresh == Refresh.UNSENT:
		_refresh = Refresh.SENT
		_link.send({"type": "refresh", "token": _token})


func _fetch_token() -> void:
	_is_fetching_token = true
	var token: Variant = await _token_source.call()
	_is_fetching_token = false
	_has_source_failed = not (token is String and token)
	if not _has_source_failed and token != _token:
		refresh(token)
	var delay_ms := ASK_AGAIN_MS if _has_source_failed else Tokens.refresh_delay_ms(_token)
	_token_due_ms = Time.get_ticks_msec() + delay_ms


func _has_patience() -> bool:
	return Time.get_ticks_msec() - _reached_at_ms < 1000 * patience


func _dial() -> void:
	if (_token_refusal or not _token) and (_is_fetching_token or _has_source_failed):
		if not _has_patience():
			_end(Link.problem("unreachable", "the token's function gives no token"))
	elif _token_refusal:
		_end(_token_refusal)
	elif addresses.is_empty():
		_end(Link.problem("unreachable", "no address is given"))
	else:
		var hello := {"type": "hello", "token": _token, "client": client_name, "encoding": "binary"}
		_link = Link.new(addresses[_dials % addresses.size()], hello, tls_options)
		_dials += 1
		_refresh = Refresh.DONE


func _resume(new_welcome: OrreryWire.Welcome) -> void:
	welcome = new_welcome
	is_online = true
	_commands.restart(welcome.last_sequence)
	_unsent_ids = _requests.keys()
	for ship: String in _settings.keys():
		if Time.get_ticks_msec() - _steered_at_ms[ship] < CONTROLS_LAST_MS:
			_link.send(_settings[ship])
		else:
			_settings.erase(ship)
			_steered_at_ms.erase(ship)
	connected.emit(welcome)


## Drops the link. The next shard is dialled, if that can help.
func _recover(problem: OrreryWire.Problem) -> void:
	var was_online := is_online
	var now_ms := Time.get_ticks_msec()
	_drop_link()
	# A shard that answers "unavailable" is there, and the galaxy has only paused.
	if was_online or (problem.code == "unavailable" and welcome):
		_reached_at_ms = now_ms
	if problem.code not in TEMPORARY + MENDABLE or not _has_patience():
		_end(problem)
		return
	if problem.code == "unauthorized":
		_token_refusal = problem if _refresh != Refresh.UNSENT else null
		_token_due_ms = 0
	_paused_until_ms = now_ms + RETRY_AFTER_MS
	if was_online or problem.code == "unreadable":
		interrupted.emit(problem)


func _drop_link() -> void:
	is_online = false
	if _link:
		_link.close()
	_link = null


func _end(problem: OrreryWire.Problem) -> void:
	_stop(problem)
	ended.emit(problem)


func _stop(problem: OrreryWire.Problem) -> void:
	end_reason = end_reason if end_reason else problem
	_drop_link()
	_commands.abandon(problem)
	for id: int in _requests.keys():
		_fail_request(id, problem)


func _fail_request(id: int, problem: OrreryWire.Problem) -> void:
	var request := _remove_request(id)
	if request:
		request.fail(problem)


func _handle(message: Link.Message) -> void:
	match message.type:
		"welcome":
			_resume(message.value)
		"result":
			_commands.settle(message.value.sequence, message.value)
		"error":
			_handle_problem(message.value)
		"refreshed" when _refresh == Refresh.SENT:
			_refresh = Refresh.DONE
		"view", "events", "pong", "answer":
			var request: Request = _requests.get(message.id)
			if request == null or request.take(message):
				_remove_request(message.id)


func _handle_problem(problem: OrreryWire.Problem) -> void:
	if _commands.reveals_gap(problem):
		# A new connection leaves no answer on its way that could be taken for another command's.
		_recover(problem)
	elif problem.code in TEMPORARY:
		if Time.get_ticks_msec() >= _paused_until_ms:
			_paused_until_ms = Time.get_ticks_msec() + RETRY_AFTER_MS
		if problem.sequence != null:
			_commands.retry(problem.sequence)
		elif problem.id != null:
			_unsent_ids.append(problem.id)
		elif _refresh == Refresh.SENT:
			_refresh = Refresh.UNSENT
	elif problem.sequence != null:
		_commands.refuse(problem.sequence, problem)
	elif problem.id != null:
		_fail_request(problem.id, problem)
	elif problem.code in CLOSING:
		_recover(problem)
	else:
		refused.emit(problem)
