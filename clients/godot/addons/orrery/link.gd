extends RefCounted
## One WebSocket, from its handshake until it is of no more use.

const Reader := preload("json_reader.gd")
## This is longer than a shard waits for the galaxy, so that the shard's refusal is heard.
const ANSWER_TIMEOUT_MS := 20_000
## A link that has been silent for this long is pinged, since a dead peer may never close it.
const PING_AFTER_MS := 5000
## No request of a game's has this id.
const PING_ID := 0
## Godot's own buffers hold one message of the largest size, and a slow frame brings many.
const BUFFER_BYTES := 4 << 20
const CLOSED_NORMALLY := 1000

## Why the link is of no more use, once that is so.
var failure: OrreryWire.Problem

var _url: String
var _socket := WebSocketPeer.new()
## This is empty once it has been sent.
var _hello: Dictionary
## There is none until the welcome has told the tick rate.
var _decoder: OrreryDecoder
var _heard_at_ms := Time.get_ticks_msec()
## When the hello or a ping was sent, or -1 if something has come since.
var _asked_at_ms := Time.get_ticks_msec()


## A message from the server. The value is a class of [OrreryWire], or the JSON of an answer.
class Message:
	var type: String
	var id: int
	var value: Variant


static func problem(code: String, message: String) -> OrreryWire.Problem:
	var made := OrreryWire.Problem.new()
	made.code = code
	made.message = message
	return made


## Turns the address of a shard, such as https://play.example.com, into that of its socket.
static func socket_url(address: String) -> String:
	var url := address.get_slice("#", 0).trim_suffix("/").trim_suffix("/v1/socket") + "/v1/socket"
	if not url.contains("://"):
		return "ws://" + url
	return "ws" + url.trim_prefix("http") if url.begins_with("http") else url


func _init(address: String, hello: Dictionary, tls_options: TLSOptions) -> void:
	_url = socket_url(address)
	_hello = hello
	_socket.inbound_buffer_size = BUFFER_BYTES
	_socket.outbound_buffer_size = BUFFER_BYTES
	_socket.connect_to_url(_url, tls_options)


func send(message: Dictionary) -> void:
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_socket.send_text(JSON.stringify(message, "", false, true))


## Frees what is kept to decode the views of a subscription that has ended.
func forget(subscription: int) -> void:
	if _decoder:
		_decoder.forget(subscription)


func close() -> void:
	_socket.close()


## Moves bytes in both directions. Call it once in each frame, and then [method receive].
func poll() -> void:
	_socket.poll()
	if _hello and _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		send(_hello)
		_hello = {}


## Returns the next message. Returns null if none has come, or on a [member failure].
func receive() -> Message:
	while failure == null and _socket.get_available_packet_count() > 0:
		_heard_at_ms = Time.get_ticks_msec()
		_asked_at_ms = -1
		var bytes := _socket.get_packet()
		var message := _read_text(bytes) if _socket.was_string_packet() else _read_binary(bytes)
		if failure == null and _decoder == null:
			_take_welcome(message)
		if failure == null and message:
			return message
	if failure == null:
		_check_for_silence()
	return null


func _check_for_silence() -> void:
	var now_ms := Time.get_ticks_msec()
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		failure = _reason_for_closing()
	elif _asked_at_ms >= 0 and now_ms - _asked_at_ms > ANSWER_TIMEOUT_MS:
		failure = problem("unreachable", "the shard does not answer")
	elif _asked_at_ms < 0 and now_ms - _heard_at_ms > PING_AFTER_MS:
		_asked_at_ms = now_ms
		send({"type": "ping", "id": PING_ID})


## Godot drops the server's last error if the closing frame comes with it, but that frame repeats
## it.
func _reason_for_closing() -> OrreryWire.Problem:
	var parts := _socket.get_close_reason().split(": ", true, 1)
	if _socket.get_close_code() == CLOSED_NORMALLY and parts.size() == 2:
		return problem(parts[0], parts[1])
	return problem("unreachable", "the connection to %s has closed" % _url)


func _take_welcome(message: Message) -> void:
	if message and message.type == "welcome":
		_decoder = OrreryDecoder.new(message.value.tick_rate)
	elif message and message.type == "error":
		failure = message.value
	else:
		failure = problem("unreadable", "no welcome has come")


func _read_binary(bytes: PackedByteArray) -> Message:
	var view := _decoder.read(bytes) if _decoder else null
	if _decoder and _decoder.failure:
		failure = problem("unreadable", _decoder.failure)
	if view == null:
		return null
	var message := Message.new()
	message.type = "view"
	message.id = view.id
	message.value = view
	return message


func _read_text(bytes: PackedByteArray) -> Message:
	var reader := Reader.new()
	var json := reader.parse(bytes.get_string_from_utf8())
	var message := Message.new()
	message.type = reader.as_string(json.get("type"))
	match message.type:
		"welcome":
			message.value = OrreryWire.Welcome.read(json, reader)
		"result":
			message.value = OrreryWire.Outcome.read(json, reader)
		"error":
			message.value = OrreryWire.Problem.read(json, reader)
		"view":
			message.value = OrreryWire.View.read(json, reader)
		"events":
			message.value = OrreryWire.Events.read(json, reader)
		"pong":
			message.value = OrreryWire.Pong.read(json, reader)
		"answer":
			message.value = json.get("answer")
	if message.type in ["view", "events", "pong", "answer"]:
		message.id = reader.as_int(json.get("id"))
	if reader.failure:
		failure = problem("unreadable", reader.failure)
	return message
