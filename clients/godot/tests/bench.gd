extends SceneTree
## Times the decoding and applying of each view in a file, for clients/bench.


func _init() -> void:
	var decoder := OrreryDecoder.new(30)
	var scene := OrreryScene.new()
	var times_ms := PackedFloat64Array()
	for hex: String in FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]).split(
		"\n", false
	):
		var message := hex.hex_decode()
		var began_us := Time.get_ticks_usec()
		var view := decoder.read(message)
		if view:
			scene.apply(view)
			times_ms.append((Time.get_ticks_usec() - began_us) / 1000.0)
			scene.advance(1.0 / 30)
	times_ms.sort()
	var figures := [times_ms[int(times_ms.size() * 0.5)], times_ms[int(times_ms.size() * 0.95)]]
	print("%.2f ms, and %.2f ms at the 95th percentile" % figures)
	scene.free()
	quit()
