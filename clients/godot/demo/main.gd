extends Node2D
## Flies and fights in `orrery serve haven`, with the token in ORRERY_TOKEN.

const HELP := "W, S: thrust. The mouse steers and fires. Tab: autopilot. F: undock."
const STANCE_COLOURS: Dictionary[String, Color] = {
	"own": Color.WHITE, "ally": Color.AQUAMARINE, "hostile": Color.TOMATO
}
const FLASH_S := 0.3
const FIRING_RANGE_M := 300.0

var _pilot: OrreryPilot
var _surroundings: OrrerySubscription
## The effects that are drawn, and the seconds for which each has been.
var _ages: Dictionary[OrreryWire.Effect, float]
var _kills := 0
var _is_on_autopilot := "--autopilot" in OS.get_cmdline_user_args()

@onready var _client: OrreryClient = $Client
@onready var _scene: OrreryScene = $Scene
@onready var _camera: Camera2D = $Camera
@onready var _status: Label = $Overlay/Status


func _ready() -> void:
	if OS.has_environment("ORRERY_ADDRESS"):
		_client.addresses = [OS.get_environment("ORRERY_ADDRESS")]
	_client.ended.connect(func(problem: OrreryWire.Problem) -> void: _status.text = problem.message)
	_scene.object_created.connect(_board)
	_scene.effect_reached.connect(_start_effect)
	_scene.watch(_client, OrreryWire.Topics.account())
	_status.text = HELP
	_client.open(OS.get_environment("ORRERY_TOKEN"))


func _process(delta: float) -> void:
	var ship := _scene.find(_pilot.ship) if _pilot else null
	if _scene.is_in_space(ship):
		_steer(_scene.transform_of(ship))
		for controls: Dictionary in _pilot.fly(delta):
			_client.set_controls(controls)
		_camera.position = _scene.transform_of(ship).origin
	for effect: OrreryWire.Effect in _ages.keys():
		_ages[effect] += delta
		if _ages[effect] > (effect.range / effect.speed if effect.speed else FLASH_S):
			_ages.erase(effect)
	queue_redraw()


func _unhandled_key_input(event: InputEvent) -> void:
	var key: Key = event.keycode if event.is_pressed() and not event.is_echo() else KEY_NONE
	if key == KEY_TAB:
		_is_on_autopilot = not _is_on_autopilot
	elif key == KEY_F and _pilot:
		_client.send(OrreryWire.Commands.undock(_pilot.ship))


func _draw() -> void:
	for object: OrreryObject in _scene.objects.values():
		if _scene.is_in_space(object):
			draw_set_transform_matrix(_scene.transform_of(object))
			_draw_entity(object.entity)
	for effect: OrreryWire.Effect in _ages:
		var direction: float = -effect.direction if effect.direction else 0.0
		draw_set_transform(_scene.to_vector(effect.position), direction)
		_draw_effect(effect, _ages[effect])


## The account has a holding for each of the player's ships, and a new one after a death.
func _board(object: OrreryObject) -> void:
	if object.entity.holding:
		if _surroundings:
			_surroundings.close()
		_surroundings = _scene.watch(_client, OrreryWire.Topics.surroundings(object.id))
		_scene.followed = object
		_pilot = OrreryPilot.new(object.id, _scene, _client.welcome)


func _start_effect(effect: OrreryWire.Effect) -> void:
	_ages[effect] = 0.0
	if effect.type == "death" and _pilot and effect.by == _pilot.ship:
		_kills += 1
		_status.text = "%s Kills: %d" % [HELP, _kills]
		print("kills: %d" % _kills)


func _steer(own: Transform2D) -> void:
	if _is_on_autopilot:
		_pilot.aim = _nearest_enemy(own.origin)
		var distance := own.origin.distance_to(_pilot.aim)
		_pilot.forward = (distance - FIRING_RANGE_M / 2) / 100 if is_finite(distance) else 0.0
		_pilot.fire = distance < FIRING_RANGE_M
	else:
		_pilot.aim = get_global_mouse_position()
		_pilot.forward = int(Input.is_key_pressed(KEY_W)) - int(Input.is_key_pressed(KEY_S))
		_pilot.fire = Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)
	_pilot.turn = -3 * own.x.angle_to(_pilot.aim - own.origin) if _pilot.aim.is_finite() else 0.0


## Returns Vector2.INF if there is none.
func _nearest_enemy(from: Vector2) -> Vector2:
	var nearest := Vector2.INF
	for object: OrreryObject in _scene.objects.values():
		var place := _scene.transform_of(object).origin
		if (
			object.entity.stance == "hostile"
			and from.distance_to(place) < from.distance_to(nearest)
		):
			nearest = place
	return nearest


func _draw_entity(entity: OrreryWire.Entity) -> void:
	var colour: Color = STANCE_COLOURS.get(entity.stance, Color.SLATE_GRAY)
	var radius := maxf(entity.look.radius, 3)
	if entity.look.kind == "ship":
		var outline: PackedVector2Array = [Vector2(1.5, 0), Vector2(-1, 1), Vector2(-1, -1)]
		var enlarged := Transform2D.IDENTITY.scaled(Vector2.ONE * radius)
		draw_colored_polygon(enlarged * outline, colour)
	else:
		draw_circle(Vector2.ZERO, radius, colour, entity.look.kind != "gate")


func _draw_effect(effect: OrreryWire.Effect, age: float) -> void:
	match effect.type:
		"shot":
			var flown: float = effect.speed * age
			draw_line(Vector2(flown, 0), Vector2(flown + 20, 0), Color.GOLD, 2)
		"beam":
			draw_line(Vector2.ZERO, Vector2(effect.range, 0), Color.SPRING_GREEN)
		"hit", "death":
			var radius := (200 if effect.type == "death" else 30) * age
			draw_circle(Vector2.ZERO, radius, Color(Color.ORANGE, 1 - age / FLASH_S))
