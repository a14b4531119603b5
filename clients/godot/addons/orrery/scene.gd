class_name OrreryScene
extends Node
## A game's picture of what its subscriptions show.
##
## It merges any number of one client's subscriptions, so that a ship from one has its fittings from
## another. It follows one zone's clock. Its vectors are in Godot's axes, where y points down, and a
## unit is a metre.

## An object has come into view. A parent comes before its children.
signal object_created(object: OrreryObject)
## A view has changed an object's components.
signal object_changed(object: OrreryObject)
## An object has left the view. Only a view of a zone gives a reason, such as "destroyed".
signal object_removed(object: OrreryObject, reason: String)
## A shot, a hit or the like has happened at the tick that is now shown.
signal effect_reached(effect: OrreryWire.Effect)

const Flight := preload("flight.gd")
const Playback := preload("playback.gd")
const Track := preload("track.gd")
## A game that never advances its scene keeps this many effects.
const MAX_WAITING_EFFECTS := 65_536
## The origin moves once the followed object is this far from it, so that poses fit a [Vector2].
const RECENTRE_M := 4096.0

## The objects by their ids, oldest first. Only read it.
var objects: Dictionary[String, OrreryObject]
## The origin is kept near this object.
var followed: OrreryObject
## The position [x, y] in the zone from which the scene's vectors count.
var origin: PackedFloat64Array = [0.0, 0.0]
## This and [member wells] are for [OrreryPilot].
var playback := Playback.new()
var wells: Dictionary[String, OrreryObject]

var _objects_made := 0
## The effects whose tick is not shown yet, oldest first.
var _waiting_effects: Array[OrreryWire.Effect]
## The first tick whose effects have not come.
var _effects_until := 0


func _init() -> void:
	# The scene moves on after its client has read, and before the game's own nodes draw.
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = -1


func _process(delta: float) -> void:
	advance(delta)


## Subscribes to a topic, and applies its views. Its objects are removed when it ends.
func watch(
	client: OrreryClient, topic: Dictionary, interest: Dictionary = {}
) -> OrrerySubscription:
	var subscription := client.subscribe(topic, interest)
	subscription.view_received.connect(apply)
	subscription.ended.connect(forget.bind(subscription.id).unbind(1))
	return subscription


## The object that has this id, or null.
func find(id: String) -> OrreryObject:
	return objects.get(id)


## Lists the parts of an object, such as the fittings of a ship.
func children_of(parent: OrreryObject) -> Array[OrreryObject]:
	var is_child := func(object: OrreryObject) -> bool: return object.entity.parent == parent.id
	return objects.values().filter(is_child)


## Whether an object is in space, and so has a transform.
func is_in_space(object: OrreryObject) -> bool:
	if object == null or object.parts.is_empty():
		return false
	return object.track != null or not object.entity.orbit.is_empty()


## Where an object in space is at the shown tick, or where its [OrreryPilot] predicts it. Its nose
## points along the transform's x axis.
func transform_of(object: OrreryObject) -> Transform2D:
	if not is_in_space(object):
		return Transform2D.IDENTITY
	var pose := _pose_in_zone(object)
	return Transform2D(-pose[2], to_vector(pose))


## Turns a position in the zone, such as an effect's, into one in the scene.
func to_vector(zone_position: PackedFloat64Array) -> Vector2:
	return Vector2(zone_position[0] - origin[0], origin[1] - zone_position[1])


## The tick that the transforms show, with its fraction. It trails the latest view.
func shown_tick() -> float:
	return playback.shown_tick()


## Takes a whole view, and then emits the signals for it.
func apply(view: OrreryWire.View) -> void:
	if view.seconds != null:
		playback.note_view(view)
	_queue_effects(view)
	var known_count := _objects_made
	# The keys are the objects whose parts have to be merged.
	var unmerged: Dictionary[OrreryObject, bool]
	for id: String in objects.keys() if view.snapshot else view.removed:
		if objects.has(id) and objects[id].parts.erase(view.id):
			unmerged[objects[id]] = true
	for change: OrreryWire.Entity in view.changed:
		unmerged[_update(change, view)] = true
	var changed: Dictionary[OrreryObject, bool]
	if view is OrreryZoneView:
		_update_quickly(view, changed, unmerged)
	var created: Array[OrreryObject]
	var removed: Array[OrreryObject]
	for object: OrreryObject in unmerged:
		if object.parts.is_empty():
			objects.erase(object.id)
			wells.erase(object.id)
			removed.append(object)
			continue
		object.merge_parts()
		if object.number > known_count:
			created.append(object)
		else:
			changed[object] = true
	# The scene is whole before the first signal, whose handler may read it or apply another view.
	_announce_removals(removed, view)
	for object: OrreryObject in created:
		object_created.emit(object)
	for object: OrreryObject in changed:
		object_changed.emit(object)


## Removes what only this subscription has shown. Call it when the subscription has ended.
func forget(subscription: int) -> void:
	var empty := OrreryWire.View.new()
	empty.id = subscription
	empty.snapshot = true
	apply(empty)


## Lets a frame's time pass. A scene that is in the tree does this by itself.
func advance(seconds: float) -> void:
	playback.advance(seconds)
	if is_in_space(followed) and transform_of(followed).origin.length() > RECENTRE_M:
		origin = _pose_in_zone(followed).slice(0, 2)
	# The effects of the latest view are due at the latest when that view is shown.
	var is_behind := playback.latest != null and playback.latest.seconds > playback.shown
	var due_before := shown_tick() if is_behind else INF
	var count := 0
	while count < _waiting_effects.size() and _waiting_effects[count].tick < due_before:
		count += 1
	var due := _waiting_effects.slice(0, count)
	_waiting_effects = _waiting_effects.slice(count)
	for effect: OrreryWire.Effect in due:
		effect_reached.emit(effect)


func _pose_in_zone(object: OrreryObject) -> PackedFloat64Array:
	if object.track == null:
		return Flight.orbit_pose(object.entity.orbit, playback.shown)
	return (
		object.predicted if object.predicted else object.track.pose_at(playback.shown, playback.now)
	)


func _queue_effects(view: OrreryWire.View) -> void:
	for effect: OrreryWire.Effect in view.effects:
		# Two subscriptions to one zone bring the same effects.
		if view.snapshot or effect.tick >= _effects_until:
			_waiting_effects.append(effect)
	if view.seconds != null and (view.snapshot or view.tick > _effects_until):
		_effects_until = view.tick
	if _waiting_effects.size() > MAX_WAITING_EFFECTS:
		_waiting_effects = _waiting_effects.slice(-MAX_WAITING_EFFECTS)


func _update(change: OrreryWire.Entity, view: OrreryWire.View) -> OrreryObject:
	var object := find(change.id)
	if object == null:
		_objects_made += 1
		object = OrreryObject.new()
		object.id = change.id
		object.number = _objects_made
		objects[change.id] = object
	if change.motion:
		var seconds: float = playback.shown if view.seconds == null else view.seconds
		if object.track and playback.now > 0 and not view.snapshot:
			object.track.push(seconds, change.motion, playback.shown, playback.now)
		else:
			object.track = Track.new(seconds, change.motion)
	if change.well:
		wells[object.id] = object
	if object.parts.has(view.id):
		object.parts[view.id].update(change)
	else:
		object.parts[view.id] = change
	return object


## Takes the entities that have only moved, fired or been hit.
func _update_quickly(view: OrreryZoneView, changed: Dictionary, unmerged: Dictionary) -> void:
	var seconds: float = view.seconds
	for place: int in view.moved.size():
		var part := _part_to_change(view.moved[place], view.id, changed, unmerged)
		if part == null:
			continue
		var object := objects[part.id]
		var motion := view.motions[place]
		if object.track and playback.now > 0:
			part.motion = motion
			object.track.push(seconds, motion, playback.shown, playback.now)
		else:
			part.put("motion", motion)
			object.track = Track.new(seconds, motion)
	for place: int in view.touched.size():
		var part := _part_to_change(view.touched[place], view.id, changed, unmerged)
		if part:
			part.put("firing", view.firings[place])
			part.put("health", view.healths[place])


## Returns null if the subscription does not show the object, which only a garbled view can cause.
func _part_to_change(
	id: String, subscription: int, changed: Dictionary, unmerged: Dictionary
) -> OrreryWire.Entity:
	var object: OrreryObject = objects.get(id)
	var part: OrreryWire.Entity = object.parts.get(subscription) if object else null
	if part:
		(changed if part == object.entity else unmerged)[object] = true
	return part


func _announce_removals(removed: Array[OrreryObject], view: OrreryWire.View) -> void:
	var reasons: Dictionary[String, String]
	for removal: OrreryWire.Removal in view.removals:
		reasons[removal.id] = removal.reason
	removed.sort_custom(func(a: OrreryObject, b: OrreryObject) -> bool: return a.number > b.number)
	for object: OrreryObject in removed:
		object_removed.emit(object, reasons.get(object.id, ""))
