class_name OrreryObject
extends RefCounted
## An entity, for as long as it is in an [OrreryScene]. It can be the key of a game's own
## dictionary.

const Track := preload("track.gd")

var id: String
## The entity with all its components, as it was last shown.
var entity: OrreryWire.Entity

# The rest is the scene's own.
## Objects are numbered in the order of their creation.
var number: int
## What each subscription shows of the entity. If only one does, that part is [member entity]
## itself.
var parts: Dictionary[int, OrreryWire.Entity]
var track: Track
## The object's pose in the zone, if a pilot predicts it.
var predicted: PackedFloat64Array


func merge_parts() -> void:
	if parts.size() == 1:
		entity = parts.values()[0]
	else:
		entity = OrreryWire.Entity.new()
		entity.id = id
		parts.sort()
		for part: OrreryWire.Entity in parts.values():
			entity.update(part)
	if entity.motion.is_empty():
		track = null
