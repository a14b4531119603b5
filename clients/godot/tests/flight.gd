extends SceneTree
## The scripted flight of clients/conformance/README.md.

var _client := OrreryClient.new()
var _scene := OrreryScene.new()
var _pilot: OrreryPilot
var _report := {"type": "report", "steered": 0, "shots": 0, "connections": 0, "unreadable": 0}
var _steered_tick: Variant
var _calls := 0
var _answered := 0


func _initialize() -> void:
	Engine.max_fps = 60
	var arguments := OS.get_cmdline_user_args()
	_client.addresses = arguments.slice(1)
	_client.connected.connect(_count.bind("connections", true).unbind(1))
	_client.interrupted.connect(
		func(problem: OrreryWire.Problem) -> void:
			_count("unreadable", problem.code == "unreadable")
	)
	_client.ended.connect(func(problem: OrreryWire.Problem) -> void: _check(false, problem.message))
	_scene.object_created.connect(_board)
	_scene.effect_reached.connect(
		func(effect: OrreryWire.Effect) -> void: _count("shots", effect.type == "shot")
	)
	root.add_child(_client)
	root.add_child(_scene)
	_client.open(func() -> String: return FileAccess.get_file_as_string(arguments[0]))
	_scene.watch(_client, OrreryWire.Topics.account())

	_client.set_controls({"ship": "no ship"})
	var refusal: OrreryWire.Problem = await _client.refused
	_check(refusal.code == "not_found", "refused controls are reported, and end nothing")
	var malformed := await _client.send(OrreryWire.Commands.give_credits("", 1))
	_check(malformed.reason == "malformed", "a malformed command is refused")
	var status: OrreryWire.GalaxyStatus = await _client.query(OrreryWire.Queries.status())
	_check(status.tick_rate == 30 and await _client.ping() >= 0, "a query and a ping are answered")
	await _end_with("unauthorized", arguments[1], "no token")
	await _end_with("unreachable", arguments[1], func() -> String: return "")
	while _client.end_reason == null:
		await create_timer(0.05).timeout
		_call_log()
	quit()


func _process(delta: float) -> bool:
	if _pilot:
		for controls: Dictionary in _pilot.fly(delta):
			_client.set_controls(controls)
		var ship := _scene.find(_pilot.ship).entity
		if ship.controls:
			_count("steered", ship.controls.tick != _steered_tick)
			_steered_tick = ship.controls.tick
	return false


func _count(figure: String, has_happened: bool) -> void:
	_report[figure] += int(has_happened)


func _check(is_so: bool, what: String) -> void:
	if not is_so:
		printerr("failed: " + what)
		quit(1)


func _board(object: OrreryObject) -> void:
	if object.entity.holding:
		_scene.watch(_client, OrreryWire.Topics.surroundings(object.id))
		_pilot = OrreryPilot.new(object.id, _scene, _client.welcome)
		_pilot.forward = 0.3
		_pilot.turn = 0.5
		_pilot.fire = true


func _end_with(code: String, address: String, token: Variant) -> void:
	var stranger := OrreryClient.new()
	stranger.addresses = [address]
	root.add_child(stranger)
	stranger.patience = 2
	stranger.open(token)
	var problem: OrreryWire.Problem = await stranger.ended
	_check(problem.code == code, "the lack of a token ends a client: " + problem.message)


func _call_log() -> void:
	_calls += 1
	var number := _calls
	var outcome := await _client.call_service("log", _report)
	if outcome.accepted:
		_check(outcome.data == number, "each call takes effect once, and in order")
		_answered += 1
	elif _client.end_reason == null:
		_check(outcome.reason == "land", outcome.reason)
		await _client.send(OrreryWire.Commands.noop())
		if _client.end_reason == null:
			print("answered %d" % _answered)
			_pilot = null
			_client.close()
