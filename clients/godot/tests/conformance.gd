extends SceneTree
## Plays the recordings, whole and damaged. It prints "ok" if all is well.

const Player := preload("player.gd")

var _failures: PackedStringArray


func _init() -> void:
	for name: String in ["duel", "battle", "far"]:
		var steps := Player.read(name)
		var mismatch := _first_mismatch(steps)
		_check(mismatch == "", "%s: %s" % [name, mismatch])
		steps.filter(func(step: Dictionary) -> bool: return step.has("frame"))[9].gives.shown_tick = -1.0
		_check(_first_mismatch(steps).ends_with("shown_tick"), "the check cannot fail")
	_damage(Player.read("duel"))
	print("\n".join(_failures) if _failures else "ok")
	quit(1 if _failures else 0)


func _check(is_so: bool, failure: String) -> void:
	if not is_so:
		_failures.append(failure)


func _first_mismatch(steps: Array) -> String:
	var player := Player.new(steps[0])
	for line: int in range(1, steps.size()):
		var wrong := player.play(steps[line])
		if wrong:
			return "line %d has other %s" % [line + 1, wrong]
	return ""


func _played(steps: Array, until: int) -> Player:
	var player := Player.new(steps[0])
	for step: Dictionary in steps.slice(1, until):
		player.play(step)
	return player


func _damage(steps: Array) -> void:
	for line: int in 150:
		if steps[line].get("binary", []).size() != 1:
			continue
		var message: PackedByteArray = steps[line].binary[0].hex_decode()
		for length: int in [1, message.size() >> 1, message.size() - 1]:
			var failure := _played(steps, line).play(
				{"binary": [message.slice(0, length).hex_encode()]}
			)
			_check(failure != "", "line %d is read although it is cut short" % (line + 1))
		message[1 + line * 7 % (message.size() - 1)] ^= 1 << (line % 8)
		var player := _played(steps, line)
		player.play({"binary": [message.hex_encode()]})
		player.play({"frame": 0.1, "input": {"forward": 1.0}})
