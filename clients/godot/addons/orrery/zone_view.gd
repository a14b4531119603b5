class_name OrreryZoneView
extends OrreryWire.View
## A view of a zone. Most of its entities have only moved, fired or been hit. Those are listed here,
## and not in [member changed], since making an entity for each would take most of a frame.

## The ids of the entities whose new [code]motion[/code] is at the same place in [member motions].
var moved: PackedStringArray
var motions: Array[PackedFloat64Array]
## The ids of the entities whose new [code]firing[/code] and [code]health[/code] are in these lists.
var touched: PackedStringArray
var firings: Array[bool]
var healths: Array[OrreryWire.Health]
