# Generated from schema.json by clients/generate. Do not edit.
class_name OrreryWire
## The protocol's messages. A text that is left out reads as "", and a number as null.

const Reader := preload("json_reader.gd")


## A pilot gives the commands from `act` to `set_docking`, an operator gives the rest, and both may give `noop` and `call`. An operator's `key` makes a command take effect once, whichever client repeats it within a day.
class Commands:
	## Only uses up its sequence number.
	static func noop() -> Dictionary:
		return {"type": "noop"}

	## Calls one of the game's services. The result's `data` is its answer.
	static func call_service(service: String, call: Variant, ship: Variant = null, give: Variant = null, traceparent: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "call", "service": service, "call": call, "ship": ship, "give": give, "traceparent": traceparent, "key": key})

	## Works a ship's controls, in the next step. The player must have an open connection.
	static func act(ship: String, action: Dictionary) -> Dictionary:
		return {"type": "act", "ship": ship, "action": action}

	## Flies to a station and docks. Like every order that takes time, it ends with an `order_ended` event.
	static func dock(ship: String, station: String) -> Dictionary:
		return {"type": "dock", "ship": ship, "station": station}

	static func undock(ship: String) -> Dictionary:
		return {"type": "undock", "ship": ship}

	## Says whether a ship that is docked in another owner's ship goes along when that one travels. Without this, it is undocked and left behind. It holds until the ship undocks.
	static func ride_along(ship: String, allowed: bool) -> Dictionary:
		return {"type": "ride_along", "ship": ship, "allowed": allowed}

	## Buys as many of `units` as stock, room, credits and the limit on one unit's price allow.
	static func buy(ship: String, good: String, units: int, limit: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "buy", "ship": ship, "good": good, "units": units, "limit": limit})

	static func sell(ship: String, good: String, units: int, limit: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "sell", "ship": ship, "good": good, "units": units, "limit": limit})

	## Mends a docked ship and makes up its stores, for a price.
	static func repair(ship: String) -> Dictionary:
		return {"type": "repair", "ship": ship}

	## Mines until the hold is full.
	static func mine(ship: String) -> Dictionary:
		return {"type": "mine", "ship": ship}

	static func survey(ship: String) -> Dictionary:
		return {"type": "survey", "ship": ship}

	## Patrols the system for one shift.
	static func patrol(ship: String) -> Dictionary:
		return {"type": "patrol", "ship": ship}

	## Tows a station. The player must have taken a job to tow that station.
	static func tow(ship: String, station: String) -> Dictionary:
		return {"type": "tow", "ship": ship, "station": station}

	## Puts ships into the fleet with this name, which may be new.
	static func form_fleet(fleet: String, ships: Array) -> Dictionary:
		return {"type": "form_fleet", "fleet": fleet, "ships": ships}

	## Moves some of a fleet's ships into another.
	static func split_fleet(fleet: String, ships: Array, into: String) -> Dictionary:
		return {"type": "split_fleet", "fleet": fleet, "ships": ships, "into": into}

	static func disband_fleet(fleet: String) -> Dictionary:
		return {"type": "disband_fleet", "fleet": fleet}

	## Sends one ship or one fleet to a system. The result's `id` is the journey's, which events call `fleet`. The ships stay in their zone, where they can be hit, until the first hop.
	static func travel(to: String, ship: Variant = null, fleet: Variant = null, route: Variant = null, purse: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "travel", "ship": ship, "fleet": fleet, "to": to, "route": route, "purse": purse})

	## Cancels a journey. A jump that is already committed is completed first, as the `cancelled` event says.
	static func cancel(journey: String) -> Dictionary:
		return {"type": "cancel", "journey": journey}

	static func reroute(journey: String, to: String) -> Dictionary:
		return {"type": "reroute", "journey": journey, "to": to}

	static func top_up(journey: String, credits: int) -> Dictionary:
		return {"type": "top_up", "journey": journey, "credits": credits}

	## Answers the transit event that has halted a journey.
	static func choose(journey: String, choice: String) -> Dictionary:
		return {"type": "choose", "journey": journey, "choice": choice}

	## Takes a job from the board of the player's faction. The player's own orders and sales then count towards it.
	static func take_job(job: String) -> Dictionary:
		return {"type": "take_job", "job": job}

	## Gives up a job. The work that was done is paid for.
	static func abandon_job(job: String) -> Dictionary:
		return {"type": "abandon_job", "job": job}

	## Joins one of the faction's corporations, or leaves if none is named. A member is told the prices at all the faction's stations.
	static func join_corporation(corporation: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "join_corporation", "corporation": corporation})

	static func give_credits(to: String, credits: int) -> Dictionary:
		return {"type": "give_credits", "to": to, "credits": credits}

	## Gives a ship to another player. The ship must be docked at a station.
	static func give_ship(to: String, ship: String) -> Dictionary:
		return {"type": "give_ship", "to": to, "ship": ship}

	## Sets the toll at the gates of a system that the player was granted. Without `credits`, the faction's toll holds.
	static func set_toll(zone: String, credits: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "set_toll", "zone": zone, "credits": credits})

	## Buys an item that a station has on sale, by its id. At most `limit` credits are set aside for it.
	static func buy_item(ship: String, item: String, limit: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "buy_item", "ship": ship, "item": item, "limit": limit})

	## Sells an item from the hold, at a station that makes items or builds ships.
	static func sell_item(ship: String, item: String) -> Dictionary:
		return {"type": "sell_item", "ship": ship, "item": item}

	## Buys a new ship, which is then docked at the shipyard. The result's `id` is the ship's.
	static func buy_ship(station: String, design: String) -> Dictionary:
		return {"type": "buy_ship", "station": station, "design": design}

	## Sells a ship that is docked at a shipyard. Its cargo goes to the hangar there.
	static func sell_ship(ship: String) -> Dictionary:
		return {"type": "sell_ship", "ship": ship}

	## Throws cargo away. In space it drifts for a while, and can be picked up.
	static func jettison(ship: String, goods: Variant = null, items: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "jettison", "ship": ship, "goods": goods, "items": items})

	## Moves cargo from a docked ship to the player's hangar at that station.
	static func store(ship: String, goods: Variant = null, items: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "store", "ship": ship, "goods": goods, "items": items})

	## Moves cargo from a hangar to a ship that is docked there, if all of it fits.
	static func retrieve(ship: String, station: String, goods: Variant = null, items: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "retrieve", "ship": ship, "station": station, "goods": goods, "items": items})

	## Offers something to another player, for a price in credits. It is set aside until the offer ends. The result's `id` is the offer's.
	static func offer(to: String, give: Dictionary, price: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "offer", "to": to, "give": give, "price": price})

	static func accept_offer(offer: String) -> Dictionary:
		return {"type": "accept_offer", "offer": offer}

	## Declines an offer, or withdraws the player's own.
	static func cancel_offer(offer: String) -> Dictionary:
		return {"type": "cancel_offer", "offer": offer}

	## Says who may dock at a station that the player was granted.
	static func set_docking(station: String, guests: Variant = null, barred: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "set_docking", "station": station, "guests": guests, "barred": barred})

	static func create_player(player: String, faction: String, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "create_player", "player": player, "faction": faction, "key": key})

	## Creates a player that is deleted once it has had no connection for an hour.
	static func create_guest(player: String, faction: String) -> Dictionary:
		return {"type": "create_guest", "player": player, "faction": faction}

	## Creates a player and its first ship, as the scenario's `players.enrolment` says. The result's `id` is the ship's.
	static func enrol_player(player: String) -> Dictionary:
		return {"type": "enrol_player", "player": player}

	## Closes the player's connections.
	static func kick(player: String) -> Dictionary:
		return {"type": "kick", "player": player}

	static func ban(player: String) -> Dictionary:
		return {"type": "ban", "player": player}

	static func unban(player: String) -> Dictionary:
		return {"type": "unban", "player": player}

	## Deletes a player, with its ships and credits. Its name is free again.
	static func delete_player(player: String) -> Dictionary:
		return {"type": "delete_player", "player": player}

	## Creates a ship, for either a player or a faction.
	static func spawn_ship(zone: String, design: String, player: Variant = null, faction: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "spawn_ship", "zone": zone, "design": design, "player": player, "faction": faction, "key": key})

	static func remove_ship(zone: String, ship: String) -> Dictionary:
		return {"type": "remove_ship", "zone": zone, "ship": ship}

	static func grant_credits(player: String, credits: int, key: String) -> Dictionary:
		return {"type": "grant_credits", "player": player, "credits": credits, "key": key}

	## Takes all of these credits, or none if the player has too few.
	static func take_credits(player: String, credits: int, key: String) -> Dictionary:
		return {"type": "take_credits", "player": player, "credits": credits, "key": key}

	static func grant_cargo(zone: String, ship: String, good: String, units: int, key: String) -> Dictionary:
		return {"type": "grant_cargo", "zone": zone, "ship": ship, "good": good, "units": units, "key": key}

	static func take_cargo(zone: String, ship: String, good: String, units: int, key: String) -> Dictionary:
		return {"type": "take_cargo", "zone": zone, "ship": ship, "good": good, "units": units, "key": key}

	## Gives a system's gates and their tolls to a player of the faction that owns it, or takes them back.
	static func grant_gates(zone: String, player: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "grant_gates", "zone": zone, "player": player})

	## Keeps up to 4 KiB of JSON under an id or a name. Null removes it.
	static func set_metadata(entity: String, value: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "set_metadata", "entity": entity, "value": value})

	## Writes a station device's field, such as `valve.Open`, at the next device tick.
	static func set_field(field: String, value: float) -> Dictionary:
		return {"type": "set_field", "field": field, "value": value}

	## Replaces the IC10 program of the chip in a station's housing.
	static func set_program(device: String, source: String) -> Dictionary:
		return {"type": "set_program", "device": device, "source": source}

	## Puts a new item of this kind into a ship's hold. The result's `id` is the item's.
	static func grant_item(zone: String, ship: String, item: String, key: String, quality: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "grant_item", "zone": zone, "ship": ship, "item": item, "quality": quality, "key": key})

	## Takes an item out of a ship's hold, by its id, or else the first of that kind.
	static func take_item(zone: String, ship: String, item: String, key: String) -> Dictionary:
		return {"type": "take_item", "zone": zone, "ship": ship, "item": item, "key": key}

	## Puts either `units` of a `good`, or a new `item`, into a player's hangar.
	static func grant_to_hangar(player: String, station: String, key: String, good: Variant = null, units: Variant = null, item: Variant = null, quality: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "grant_to_hangar", "player": player, "station": station, "good": good, "units": units, "item": item, "quality": quality, "key": key})

	## Works as `spawn_ship` does, but puts the ship at a `position` or into a `station`, and may give it an order.
	static func deploy_ship(zone: String, design: String, player: Variant = null, faction: Variant = null, position: Variant = null, station: Variant = null, order: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "deploy_ship", "zone": zone, "design": design, "player": player, "faction": faction, "position": position, "station": station, "order": order, "key": key})

	## Moves a ship to another system at once, whether or not gates lead there.
	static func move_ship(zone: String, ship: String, to: String, position: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "move_ship", "zone": zone, "ship": ship, "to": to, "position": position})

	## Adds a system, with a gate both ways to each of `gates`. Without gates it is an instance.
	static func create_system(zone: String, gates: Variant = null, position: Variant = null, owner: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "create_system", "zone": zone, "gates": gates, "position": position, "owner": owner, "key": key})

	## Removes a system that has no ships, fleets or stations, together with its gates.
	static func remove_system(zone: String, discard_ships: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "remove_system", "zone": zone, "discard_ships": discard_ships})

	## Keeps a system live, with physics and combat, even while no pilot is there, or stops doing so.
	static func pin_system(zone: String, live: bool) -> Dictionary:
		return {"type": "pin_system", "zone": zone, "live": live}

	static func open_gate(zone: String, to: String, one_way: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "open_gate", "zone": zone, "to": to, "one_way": one_way})

	static func close_gate(zone: String, to: String, one_way: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "close_gate", "zone": zone, "to": to, "one_way": one_way})

	## Creates a station, whose id is the result's. A system that nobody owns goes to the `faction`, or to the faction of the `player`, who keeps the station.
	static func create_station(zone: String, kind: String, faction: Variant = null, player: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "create_station", "zone": zone, "kind": kind, "faction": faction, "player": player, "key": key})

	## Gives a station to a player of the faction that owns it, or takes it back.
	static func grant_station(station: String, player: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "grant_station", "station": station, "player": player})

	static func create_faction(faction: String, brain: Variant = null, strategy: Variant = null, key: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "create_faction", "faction": faction, "brain": brain, "strategy": strategy, "key": key})

	## Sets how a faction regards a `player`, or how it and an `other` faction regard each other. A player without a `standing` is regarded as its faction is.
	static func set_standing(faction: String, player: Variant = null, other: Variant = null, standing: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "set_standing", "faction": faction, "player": player, "other": other, "standing": standing})

	## Begins a war that no government can end, or ends any war.
	static func set_war(between: Array, at_war: bool) -> Dictionary:
		return {"type": "set_war", "between": between, "at_war": at_war}


## What a ship advertises. A control holds until it is changed, or the player disconnects.
class Actions:
	## Sets the throttle, each part from -1 to 1. Like `turn`, it ends any order that the ship is under.
	static func move(forward: float, left: float) -> Dictionary:
		return {"type": "move", "forward": forward, "left": left}

	## Sets the rate of turn, from -1 to 1. Positive is counter-clockwise.
	static func turn(rate: float) -> Dictionary:
		return {"type": "turn", "rate": rate}

	## Aims at the point that is this far from the ship. Zero aims along the nose.
	static func aim(x: float, y: float) -> Dictionary:
		return {"type": "aim", "x": x, "y": y}

	static func target(contact: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "target", "contact": contact})

	## Chooses the body to mine or scan, by its number.
	static func target_body(body: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "target_body", "body": body})

	static func fire(group: int, held: bool) -> Dictionary:
		return {"type": "fire", "group": group, "held": held}

	static func switch(control: int, on: bool) -> Dictionary:
		return {"type": "switch", "control": control, "on": on}

	static func pull(control: int) -> Dictionary:
		return {"type": "pull", "control": control}

	static func analog(control: int, value: float) -> Dictionary:
		return {"type": "analog", "control": control, "value": value}

	static func enable(fitting: int, on: bool) -> Dictionary:
		return {"type": "enable", "fitting": fitting, "on": on}

	## Keeps a fitting online when it is too hot or too cold.
	static func override(fitting: int, on: bool) -> Dictionary:
		return {"type": "override", "fitting": fitting, "on": on}

	static func ping() -> Dictionary:
		return {"type": "ping"}

	static func consume(item: String) -> Dictionary:
		return {"type": "consume", "item": item}

	## Docks in a station or a ship.
	static func dock(host: String) -> Dictionary:
		return {"type": "dock", "host": host}

	static func undock() -> Dictionary:
		return {"type": "undock"}

	## Takes one of the player's own ships in tow, or lets go if none is named.
	static func tow(ship: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "tow", "ship": ship})

	## Moves an item, or `units` of a stack, to another ship. `lot` is its `number` in `cargo`.
	static func transfer(lot: int, units: int, to: String) -> Dictionary:
		return {"type": "transfer", "lot": lot, "units": units, "to": to}

	## Fits an item from the hold of a docked ship. `unfit` moves a fitting back into the hold.
	static func fit(item: String, at: Array, facing: String) -> Dictionary:
		return {"type": "fit", "item": item, "at": at, "facing": facing}

	static func unfit(fitting: int) -> Dictionary:
		return {"type": "unfit", "fitting": fitting}


## The order that a new ship begins with.
class FirstOrders:
	static func dock(station: String) -> Dictionary:
		return {"type": "dock", "station": station}

	static func mine() -> Dictionary:
		return {"type": "mine"}

	static func survey() -> Dictionary:
		return {"type": "survey"}

	## Patrols the system for one shift.
	static func patrol() -> Dictionary:
		return {"type": "patrol"}

	static func travel(to: String) -> Dictionary:
		return {"type": "travel", "to": to}


## Reads the galaxy, and changes nothing.
class Queries:
	## Gives a `GalaxyStatus`.
	static func status() -> Dictionary:
		return {"type": "status"}

	## Gives a `Catalog`.
	static func catalog() -> Dictionary:
		return {"type": "catalog"}

	## Gives `Systems`.
	static func systems(from: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "systems", "from": from})

	## Gives an `Occupancy`.
	static func system(zone: String, from: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "system", "zone": zone, "from": from})

	## Gives a `Market`.
	static func market(zone: String) -> Dictionary:
		return {"type": "market", "zone": zone}

	## Gives a `Journey`.
	static func journey(journey: String) -> Dictionary:
		return {"type": "journey", "journey": journey}

	## Gives `Jobs`. A pilot may leave out its own faction.
	static func jobs(faction: Variant = null, from: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "jobs", "faction": faction, "from": from})

	## Gives `Events`.
	static func events(cursor: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "events", "cursor": cursor})

	## Gives `Players`.
	static func players(from: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "players", "from": from})

	## Gives a `Player`.
	static func player(player: String, from: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "player", "player": player, "from": from})

	## Gives `Metadata`.
	static func metadata(entity: String) -> Dictionary:
		return {"type": "metadata", "entity": entity}

	## Gives `Gates`.
	static func gates(zone: String) -> Dictionary:
		return {"type": "gates", "zone": zone}

	## Gives a `ServiceView`.
	static func service(service: String, query: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "service", "service": service, "query": query})

	## Gives a later page of any query whose answer had a `next`.
	static func page(query: Dictionary, from: String) -> Dictionary:
		return {"type": "page", "query": query, "from": from}


## Reads the answer to a query.
static func read_answer(query: Dictionary, json: Variant, reader: Reader) -> Variant:
	match query.get("type"):
		"status":
			return GalaxyStatus.read(json, reader)
		"catalog":
			return Catalog.read(json, reader)
		"systems":
			return Systems.read(json, reader)
		"system":
			return Occupancy.read(json, reader)
		"market":
			return Market.read(json, reader)
		"journey":
			return Journey.read(json, reader)
		"jobs":
			return Jobs.read(json, reader)
		"events":
			return Events.read(json, reader)
		"players":
			return Players.read(json, reader)
		"player":
			return Player.read(json, reader)
		"metadata":
			return Metadata.read(json, reader)
		"gates":
			return Gates.read(json, reader)
		"service":
			return ServiceView.read(json, reader)
		"page":
			return read_answer(query.query, json, reader)
	return json


## What a subscription follows.
class Topics:
	## What is in a system. A pilot sees what its own ships there know.
	static func zone(zone: String) -> Dictionary:
		return {"type": "zone", "zone": zone}

	## What is in whichever system holds one of the pilot's ships. It is empty while the ship travels.
	static func surroundings(ship: String) -> Dictionary:
		return {"type": "surroundings", "ship": ship}

	## A ship's heat, power, cargo, contacts and actions, with its fittings as children. It is sent up to five times a second.
	static func ship(ship: String, zone: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "ship", "ship": ship, "zone": zone})

	## What a ship's sensors have found out about each of its contacts. It is sent up to five times a second.
	static func contacts(ship: String, zone: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "contacts", "ship": ship, "zone": zone})

	## A player's credits, ships, jobs, hangars and offers.
	static func account(player: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "account", "player": player})

	## Every faction and system, with owners and traffic. It is sent up to once a second.
	static func galaxy() -> Dictionary:
		return {"type": "galaxy"}

	## What a service shows the client, as the `data` of one entity. It is sent when it changes, up to five times a second.
	static func service(service: String, query: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "service", "service": service, "query": query})

	## The event log.
	static func events(cursor: Variant = null) -> Dictionary:
		return Reader.without_nulls({"type": "events", "cursor": cursor})


## The answer to `hello`.
class Welcome:
	var role: String
	var subject: String
	## The sequence number of the client's last durable command, or 0.
	var last_sequence: int
	var tick_rate: int
	## The shard that holds this connection.
	var shard: int
	## The timeline changes when the galaxy goes back to an earlier state, as by a restore.
	var timeline: int
	## The most steps by which a pilot's shot is judged against the past.
	var max_rewind: int

	static func read(json: Variant, reader: Reader) -> Welcome:
		var fields := reader.as_dictionary(json)
		var result := Welcome.new()
		result.role = reader.as_string(fields.get("role"))
		result.subject = reader.as_string(fields.get("subject"))
		result.last_sequence = reader.as_int(fields.get("last_sequence"))
		result.tick_rate = reader.as_int(fields.get("tick_rate"))
		result.shard = reader.as_int(fields.get("shard"))
		if fields.get("timeline") != null:
			result.timeline = reader.as_int(fields.get("timeline"))
		if fields.get("max_rewind") != null:
			result.max_rewind = reader.as_int(fields.get("max_rewind"))
		return result


## The command is durable. It takes effect once, whatever fails.
class Ack:
	var sequence: int
	var tick: int

	static func read(json: Variant, reader: Reader) -> Ack:
		var fields := reader.as_dictionary(json)
		var result := Ack.new()
		result.sequence = reader.as_int(fields.get("sequence"))
		result.tick = reader.as_int(fields.get("tick"))
		return result


## What came of a command.
class Outcome:
	var sequence: int
	var tick: int
	var accepted: bool
	## Why the command was rejected, such as `no_credits`. A service gives reasons of its own.
	var reason: String
	## The id of whatever the command made, such as a player, a ship, an item or a journey.
	var id: String
	## The number of units that were traded or repaired.
	var units: Variant
	var credits: Variant
	## A service's answer to a call.
	var data: Variant

	static func read(json: Variant, reader: Reader) -> Outcome:
		var fields := reader.as_dictionary(json)
		var result := Outcome.new()
		result.sequence = reader.as_int(fields.get("sequence"))
		result.tick = reader.as_int(fields.get("tick"))
		result.accepted = reader.as_bool(fields.get("accepted"))
		if fields.get("reason") != null:
			result.reason = reader.as_string(fields.get("reason"))
		if fields.get("id") != null:
			result.id = reader.as_string(fields.get("id"))
		if fields.get("units") != null:
			result.units = reader.as_int(fields.get("units"))
		if fields.get("credits") != null:
			result.credits = reader.as_int(fields.get("credits"))
		if fields.get("data") != null:
			result.data = fields.get("data")
		return result


## Why an entity has left a view.
class Removal:
	var id: String
	var reason: String

	static func read(json: Variant, reader: Reader) -> Removal:
		var fields := reader.as_dictionary(json)
		var result := Removal.new()
		result.id = reader.as_string(fields.get("id"))
		result.reason = reader.as_string(fields.get("reason"))
		return result


## A thing in a view, as an id and some components.
class Entity:
	var id: String
	## The id of the entity that this one is part of. A parent comes before its children.
	var parent: String
	var look: Look
	## The position's x and y, the velocity's x and y, and the heading from the x axis.
	var motion: PackedFloat64Array
	## The radius, period and phase. The entity is at the angle 2π (seconds / period + phase) from the origin.
	var orbit: PackedFloat64Array
	var stance: String
	## Whether a trigger is held.
	var firing: bool
	var health: Health
	## The name of the player that owns the ship.
	var label: String
	var well: Well
	## A pilot is told the status only of its own ships.
	var status: Status
	## This and the next three are sent only to the pilot, and only while its ship flies.
	var handling: Handling
	var armament: Array[Weapon]
	## The state of each weapon in `armament`.
	var weapons: Array[WeaponState]
	var controls: AppliedControls
	var scan: Scan
	var hull: Hull
	## The temperature of each of the hull's cells.
	var heat: PackedFloat64Array
	var armour: PackedFloat64Array
	var power: Power
	var cargo: Array[Lot]
	var sensors: Sensors
	var actions: Array[Advert]
	var fitting: Fitting
	var account: Account
	var holding: Holding
	var stored: Stored
	var offer: Offer
	## What a service shows the client.
	var data: Variant
	var job: Job
	var faction: Faction
	var system: System
	var claim: Claim
	## A pilot is told the traffic only of systems whose occupancy it may know.
	var traffic: Traffic

	## The names of the components that this entity has.
	var components: PackedStringArray

	func has(component: String) -> bool:
		return components.has(component)

	func put(component: String, value: Variant) -> void:
		set(component, value)
		if not components.has(component):
			components.append(component)

	## Takes on the components that a change has.
	func update(change: Entity) -> void:
		for component: String in change.components:
			put(component, change.get(component))

	static func read(json: Variant, reader: Reader) -> Entity:
		var fields := reader.as_dictionary(json)
		var result := Entity.new()
		result.id = reader.as_string(fields.get("id"))
		if fields.get("parent") != null:
			result.parent = reader.as_string(fields.get("parent"))
			result.components.append("parent")
		if fields.get("look") != null:
			result.look = Look.read(fields.get("look"), reader)
			result.components.append("look")
		if fields.get("motion") != null:
			result.motion = reader.as_floats(fields.get("motion"), 5)
			result.components.append("motion")
		if fields.get("orbit") != null:
			result.orbit = reader.as_floats(fields.get("orbit"), 3)
			result.components.append("orbit")
		if fields.get("stance") != null:
			result.stance = reader.as_string(fields.get("stance"))
			result.components.append("stance")
		if fields.get("firing") != null:
			result.firing = reader.as_bool(fields.get("firing"))
			result.components.append("firing")
		if fields.get("health") != null:
			result.health = Health.read(fields.get("health"), reader)
			result.components.append("health")
		if fields.get("label") != null:
			result.label = reader.as_string(fields.get("label"))
			result.components.append("label")
		if fields.get("well") != null:
			result.well = Well.read(fields.get("well"), reader)
			result.components.append("well")
		if fields.get("status") != null:
			result.status = Status.read(fields.get("status"), reader)
			result.components.append("status")
		if fields.get("handling") != null:
			result.handling = Handling.read(fields.get("handling"), reader)
			result.components.append("handling")
		if fields.get("armament") != null:
			for item: Variant in reader.as_array(fields.get("armament")):
				result.armament.append(Weapon.read(item, reader))
			result.components.append("armament")
		if fields.get("weapons") != null:
			for item: Variant in reader.as_array(fields.get("weapons")):
				result.weapons.append(WeaponState.read(item, reader))
			result.components.append("weapons")
		if fields.get("controls") != null:
			result.controls = AppliedControls.read(fields.get("controls"), reader)
			result.components.append("controls")
		if fields.get("scan") != null:
			result.scan = Scan.read(fields.get("scan"), reader)
			result.components.append("scan")
		if fields.get("hull") != null:
			result.hull = Hull.read(fields.get("hull"), reader)
			result.components.append("hull")
		if fields.get("heat") != null:
			result.heat = reader.as_floats(fields.get("heat"), 0)
			result.components.append("heat")
		if fields.get("armour") != null:
			result.armour = reader.as_floats(fields.get("armour"), 0)
			result.components.append("armour")
		if fields.get("power") != null:
			result.power = Power.read(fields.get("power"), reader)
			result.components.append("power")
		if fields.get("cargo") != null:
			for item: Variant in reader.as_array(fields.get("cargo")):
				result.cargo.append(Lot.read(item, reader))
			result.components.append("cargo")
		if fields.get("sensors") != null:
			result.sensors = Sensors.read(fields.get("sensors"), reader)
			result.components.append("sensors")
		if fields.get("actions") != null:
			for item: Variant in reader.as_array(fields.get("actions")):
				result.actions.append(Advert.read(item, reader))
			result.components.append("actions")
		if fields.get("fitting") != null:
			result.fitting = Fitting.read(fields.get("fitting"), reader)
			result.components.append("fitting")
		if fields.get("account") != null:
			result.account = Account.read(fields.get("account"), reader)
			result.components.append("account")
		if fields.get("holding") != null:
			result.holding = Holding.read(fields.get("holding"), reader)
			result.components.append("holding")
		if fields.get("stored") != null:
			result.stored = Stored.read(fields.get("stored"), reader)
			result.components.append("stored")
		if fields.get("offer") != null:
			result.offer = Offer.read(fields.get("offer"), reader)
			result.components.append("offer")
		if fields.get("data") != null:
			result.data = fields.get("data")
			result.components.append("data")
		if fields.get("job") != null:
			result.job = Job.read(fields.get("job"), reader)
			result.components.append("job")
		if fields.get("faction") != null:
			result.faction = Faction.read(fields.get("faction"), reader)
			result.components.append("faction")
		if fields.get("system") != null:
			result.system = System.read(fields.get("system"), reader)
			result.components.append("system")
		if fields.get("claim") != null:
			result.claim = Claim.read(fields.get("claim"), reader)
			result.components.append("claim")
		if fields.get("traffic") != null:
			result.traffic = Traffic.read(fields.get("traffic"), reader)
			result.components.append("traffic")
		return result


## What to draw.
class Look:
	## One of `star`, `planet`, `asteroid`, `gate`, `station`, `ship`, `missile` and `cargo`.
	var kind: String
	var radius: float
	var faction: String
	var design: String
	## What `dock` calls a station.
	var station: String
	## What `target_body` calls a body.
	var body: Variant
	## Where a gate leads.
	var to: String
	## The good or the kind of item that loose cargo is.
	var cargo: String

	static func read(json: Variant, reader: Reader) -> Look:
		var fields := reader.as_dictionary(json)
		var result := Look.new()
		result.kind = reader.as_string(fields.get("kind"))
		result.radius = reader.as_float(fields.get("radius"))
		if fields.get("faction") != null:
			result.faction = reader.as_string(fields.get("faction"))
		if fields.get("design") != null:
			result.design = reader.as_string(fields.get("design"))
		if fields.get("station") != null:
			result.station = reader.as_string(fields.get("station"))
		if fields.get("body") != null:
			result.body = reader.as_int(fields.get("body"))
		if fields.get("to") != null:
			result.to = reader.as_string(fields.get("to"))
		if fields.get("cargo") != null:
			result.cargo = reader.as_string(fields.get("cargo"))
		return result


## What anyone who sees a ship or a station can tell of its state.
class Health:
	## The share of the hull's hit points that is left, rounded up to a hundredth.
	var hull: float
	## Whether a shield is up.
	var shield: bool

	static func read(json: Variant, reader: Reader) -> Health:
		var fields := reader.as_dictionary(json)
		var result := Health.new()
		result.hull = reader.as_float(fields.get("hull"))
		result.shield = reader.as_bool(fields.get("shield"))
		return result


## A body's gravity. It is a dip of depth · (1 − (r / radius)²)^exponent in a height field. Ships accelerate down the slope of all wells together, by gravity · slope².
class Well:
	var radius: float
	var depth: float
	var exponent: int
	var gravity: float

	static func read(json: Variant, reader: Reader) -> Well:
		var fields := reader.as_dictionary(json)
		var result := Well.new()
		result.radius = reader.as_float(fields.get("radius"))
		result.depth = reader.as_float(fields.get("depth"))
		result.exponent = reader.as_int(fields.get("exponent"))
		result.gravity = reader.as_float(fields.get("gravity"))
		return result


## How a ship is faring.
class Status:
	## The share of the hull's hit points that is left.
	var hull: float
	## The temperature, like `charge`, is 0 while the ship is docked or its zone is off screen.
	var temperature: float
	var charge: float
	var target: String
	## The station that the ship is docked at. `docked_in` names a ship that holds it instead.
	var docked_at: String
	var docked_in: String
	## Whether the ship is being flown for the player, to dock or to work.
	var under_orders: bool

	static func read(json: Variant, reader: Reader) -> Status:
		var fields := reader.as_dictionary(json)
		var result := Status.new()
		result.hull = reader.as_float(fields.get("hull"))
		result.temperature = reader.as_float(fields.get("temperature"))
		result.charge = reader.as_float(fields.get("charge"))
		if fields.get("target") != null:
			result.target = reader.as_string(fields.get("target"))
		if fields.get("docked_at") != null:
			result.docked_at = reader.as_string(fields.get("docked_at"))
		if fields.get("docked_in") != null:
			result.docked_in = reader.as_string(fields.get("docked_in"))
		result.under_orders = reader.as_bool(fields.get("under_orders"))
		return result


## How a ship answers its controls. It is sent again when a figure has changed by a hundredth.
class Handling:
	var thrusters: Array[Thruster]
	## The velocity shrinks by a factor of e^(−drag) a second.
	var drag: float
	var top_speed: Variant
	## The rate, per second, at which the velocity turns towards the nose.
	var keel: float
	## Whether the ship is in tow, so that its own thrust does nothing.
	var towed: bool

	static func read(json: Variant, reader: Reader) -> Handling:
		var fields := reader.as_dictionary(json)
		var result := Handling.new()
		for item: Variant in reader.as_array(fields.get("thrusters")):
			result.thrusters.append(Thruster.read(item, reader))
		result.drag = reader.as_float(fields.get("drag"))
		if fields.get("top_speed") != null:
			result.top_speed = reader.as_float(fields.get("top_speed"))
		result.keel = reader.as_float(fields.get("keel"))
		result.towed = reader.as_bool(fields.get("towed"))
		return result


## One source of thrust.
class Thruster:
	## How much the controls forward, left and turn each add to the throttle.
	var response: PackedFloat64Array
	## At full throttle: the acceleration forward and to the left, and the rate of turn.
	var output: PackedFloat64Array

	static func read(json: Variant, reader: Reader) -> Thruster:
		var fields := reader.as_dictionary(json)
		var result := Thruster.new()
		result.response = reader.as_floats(fields.get("response"), 3)
		result.output = reader.as_floats(fields.get("output"), 3)
		return result


## A weapon's figures. They are sent again when one has changed by a hundredth.
class Weapon:
	## The weapon's `number` in the ship view.
	var fitting: int
	var group: int
	## Where its shots begin: ahead of the ship's centre, and to the left.
	var offset: PackedFloat64Array
	## The angle from the nose to the middle of its arc.
	var direction: float
	## How far it can turn to either side of `direction`.
	var arc: float
	var min_range: float
	var range: float
	## The speed of its shots. It is 0 if they arrive at once.
	var speed: float
	## The time between two bursts.
	var cooldown: float
	## The rounds in a full magazine. It is 0 if the weapon has no magazine.
	var magazine: int

	static func read(json: Variant, reader: Reader) -> Weapon:
		var fields := reader.as_dictionary(json)
		var result := Weapon.new()
		result.fitting = reader.as_int(fields.get("fitting"))
		result.group = reader.as_int(fields.get("group"))
		result.offset = reader.as_floats(fields.get("offset"), 2)
		result.direction = reader.as_float(fields.get("direction"))
		result.arc = reader.as_float(fields.get("arc"))
		result.min_range = reader.as_float(fields.get("min_range"))
		result.range = reader.as_float(fields.get("range"))
		result.speed = reader.as_float(fields.get("speed"))
		result.cooldown = reader.as_float(fields.get("cooldown"))
		result.magazine = reader.as_int(fields.get("magazine"))
		return result


## How near a weapon is to firing.
class WeaponState:
	var rounds: int
	## The zone's `seconds` at which it has cooled down and reloaded, or 0 if it has.
	var ready_at: float
	## From 0 to 1, as `lock` is.
	var charge: float
	var lock: float

	static func read(json: Variant, reader: Reader) -> WeaponState:
		var fields := reader.as_dictionary(json)
		var result := WeaponState.new()
		result.rounds = reader.as_int(fields.get("rounds"))
		result.ready_at = reader.as_float(fields.get("ready_at"))
		result.charge = reader.as_float(fields.get("charge"))
		result.lock = reader.as_float(fields.get("lock"))
		return result


## How a ship's controls stand.
class AppliedControls:
	var forward: float
	var left: float
	var turn: float
	## The weapon groups whose triggers are held.
	var fire: Array[int]
	## The `tick` of the last controls that had one, and have been applied.
	var tick: Variant
	## The first tick at which the zone could have applied those controls. If it is after `tick`, they came late.
	var arrived: Variant
	## The number of steps by which the ship's shots are judged against the past.
	var rewind: int

	static func read(json: Variant, reader: Reader) -> AppliedControls:
		var fields := reader.as_dictionary(json)
		var result := AppliedControls.new()
		result.forward = reader.as_float(fields.get("forward"))
		result.left = reader.as_float(fields.get("left"))
		result.turn = reader.as_float(fields.get("turn"))
		for item: Variant in reader.as_array(fields.get("fire")):
			result.fire.append(reader.as_int(item))
		if fields.get("tick") != null:
			result.tick = reader.as_int(fields.get("tick"))
		if fields.get("arrived") != null:
			result.arrived = reader.as_int(fields.get("arrived"))
		result.rewind = reader.as_int(fields.get("rewind"))
		return result


## What a ship's sensors have found out about a contact.
class Scan:
	## From 0.1 to 1.
	var information: float
	## The column and row of each cell of the hull. It is known at an information over 0.2.
	var cells: Array[Array]
	## The armour of each of `cells`.
	var armour: PackedFloat64Array
	## The kind of each fitting. It is known at an information over 0.8.
	var fittings: Array[String]

	static func read(json: Variant, reader: Reader) -> Scan:
		var fields := reader.as_dictionary(json)
		var result := Scan.new()
		result.information = reader.as_float(fields.get("information"))
		if fields.get("cells") != null:
			for item: Variant in reader.as_array(fields.get("cells")):
				result.cells.append(reader.as_array(item))
		if fields.get("armour") != null:
			result.armour = reader.as_floats(fields.get("armour"), 0)
		if fields.get("fittings") != null:
			for item: Variant in reader.as_array(fields.get("fittings")):
				result.fittings.append(reader.as_string(item))
		return result


## A ship's shape and durability.
class Hull:
	## The column and row of each cell, with the nose at the top.
	var cells: Array[Array]
	var hp: float
	var most_hp: float

	static func read(json: Variant, reader: Reader) -> Hull:
		var fields := reader.as_dictionary(json)
		var result := Hull.new()
		for item: Variant in reader.as_array(fields.get("cells")):
			result.cells.append(reader.as_array(item))
		result.hp = reader.as_float(fields.get("hp"))
		result.most_hp = reader.as_float(fields.get("most_hp"))
		return result


## A ship's capacitors and reactors.
class Power:
	var charge: float
	var capacity: float
	## The power in watts that the reactors can give. `drawn` is the power that was drawn in the last step.
	var output: float
	var drawn: float

	static func read(json: Variant, reader: Reader) -> Power:
		var fields := reader.as_dictionary(json)
		var result := Power.new()
		result.charge = reader.as_float(fields.get("charge"))
		result.capacity = reader.as_float(fields.get("capacity"))
		result.output = reader.as_float(fields.get("output"))
		result.drawn = reader.as_float(fields.get("drawn"))
		return result


## An item, or a stack of a good.
class Lot:
	var kind: String
	var units: int
	var item: String
	## The number by which `transfer` names this lot. It stays the same while the lot is in this hold.
	var number: int

	static func read(json: Variant, reader: Reader) -> Lot:
		var fields := reader.as_dictionary(json)
		var result := Lot.new()
		result.kind = reader.as_string(fields.get("kind"))
		result.units = reader.as_int(fields.get("units"))
		if fields.get("item") != null:
			result.item = reader.as_string(fields.get("item"))
		if fields.get("number") != null:
			result.number = reader.as_int(fields.get("number"))
		return result


## What a ship detects.
class Sensors:
	## What this ship can target.
	var contacts: Array[String]
	## The nearest of what drifts within 500 m.
	var loose: Array[LooseLot]

	static func read(json: Variant, reader: Reader) -> Sensors:
		var fields := reader.as_dictionary(json)
		var result := Sensors.new()
		for item: Variant in reader.as_array(fields.get("contacts")):
			result.contacts.append(reader.as_string(item))
		for item: Variant in reader.as_array(fields.get("loose")):
			result.loose.append(LooseLot.read(item, reader))
		return result


## Cargo or a fitting that a wreck has dropped.
class LooseLot:
	var kind: String
	var position: PackedFloat64Array

	static func read(json: Variant, reader: Reader) -> LooseLot:
		var fields := reader.as_dictionary(json)
		var result := LooseLot.new()
		result.kind = reader.as_string(fields.get("kind"))
		result.position = reader.as_floats(fields.get("position"), 2)
		return result


## An action that a ship offers.
class Advert:
	var id: String
	## The action, ready to send, with its present setting.
	var action: Dictionary
	## The range of the action's number, if it takes one.
	var range: PackedFloat64Array
	var available: bool

	static func read(json: Variant, reader: Reader) -> Advert:
		var fields := reader.as_dictionary(json)
		var result := Advert.new()
		result.id = reader.as_string(fields.get("id"))
		result.action = reader.as_dictionary(fields.get("action"))
		if fields.get("range") != null:
			result.range = reader.as_floats(fields.get("range"), 2)
		result.available = reader.as_bool(fields.get("available"))
		return result


## An item that is fitted to a hull.
class Fitting:
	## The number by which `enable`, `override` and `unfit` name this fitting. It stays the same until the fitting is removed.
	var number: int
	var kind: String
	## The cells that the fitting covers, as indices into the hull's `cells`.
	var cells: Array[int]
	var facing: String
	var quality: float
	var hp: float
	var running: bool

	static func read(json: Variant, reader: Reader) -> Fitting:
		var fields := reader.as_dictionary(json)
		var result := Fitting.new()
		result.number = reader.as_int(fields.get("number"))
		result.kind = reader.as_string(fields.get("kind"))
		for item: Variant in reader.as_array(fields.get("cells")):
			result.cells.append(reader.as_int(item))
		result.facing = reader.as_string(fields.get("facing"))
		result.quality = reader.as_float(fields.get("quality"))
		result.hp = reader.as_float(fields.get("hp"))
		result.running = reader.as_bool(fields.get("running"))
		return result


## Who a player is, and what it has to spend.
class Account:
	var name: String
	var faction: String
	var corporation: String
	var credits: int
	var banned: bool
	## One of `present`, `lingering` and `absent`.
	var presence: String
	## The standings that the player has of its own, by faction.
	var standings: Dictionary

	static func read(json: Variant, reader: Reader) -> Account:
		var fields := reader.as_dictionary(json)
		var result := Account.new()
		result.name = reader.as_string(fields.get("name"))
		result.faction = reader.as_string(fields.get("faction"))
		if fields.get("corporation") != null:
			result.corporation = reader.as_string(fields.get("corporation"))
		result.credits = reader.as_int(fields.get("credits"))
		result.banned = reader.as_bool(fields.get("banned"))
		result.presence = reader.as_string(fields.get("presence"))
		if fields.get("standings") != null:
			result.standings = reader.as_dictionary(fields.get("standings"))
		return result


## One of a player's ships. It is in a system or on a journey.
class Holding:
	var ship: String
	var design: String
	var zone: String
	var journey: String
	var fleet: String

	static func read(json: Variant, reader: Reader) -> Holding:
		var fields := reader.as_dictionary(json)
		var result := Holding.new()
		result.ship = reader.as_string(fields.get("ship"))
		result.design = reader.as_string(fields.get("design"))
		if fields.get("zone") != null:
			result.zone = reader.as_string(fields.get("zone"))
		if fields.get("journey") != null:
			result.journey = reader.as_string(fields.get("journey"))
		if fields.get("fleet") != null:
			result.fleet = reader.as_string(fields.get("fleet"))
		return result


## All the units of one good, or one item, in a player's hangar.
class Stored:
	var station: String
	var zone: String
	## The good, or the kind of the item.
	var good: String
	var units: int
	var item: Item

	static func read(json: Variant, reader: Reader) -> Stored:
		var fields := reader.as_dictionary(json)
		var result := Stored.new()
		result.station = reader.as_string(fields.get("station"))
		result.zone = reader.as_string(fields.get("zone"))
		result.good = reader.as_string(fields.get("good"))
		result.units = reader.as_int(fields.get("units"))
		if fields.get("item") != null:
			result.item = Item.read(fields.get("item"), reader)
		return result


## One piece of equipment, or one consumable.
class Item:
	var id: String
	var kind: String
	## From 0 to 1.
	var quality: float
	## The quality in words, such as `rare +2`.
	var rarity: String
	var durability_hp: float

	static func read(json: Variant, reader: Reader) -> Item:
		var fields := reader.as_dictionary(json)
		var result := Item.new()
		result.id = reader.as_string(fields.get("id"))
		result.kind = reader.as_string(fields.get("kind"))
		result.quality = reader.as_float(fields.get("quality"))
		result.rarity = reader.as_string(fields.get("rarity"))
		result.durability_hp = reader.as_float(fields.get("durability_hp"))
		return result


## An open offer that the player has made or been made.
class Offer:
	var id: String
	## The id of the player who makes the offer.
	var giver: String
	var giver_name: String
	var receiver: String
	## The credits that the receiver pays.
	var price: int
	## The credits that the receiver gets.
	var credits: int
	var goods: Dictionary
	var items: Array[Item]
	var ships: Array[OfferedShip]
	## The station where the things are, and stay, if any are offered.
	var station: String
	## The tick at which the offer lapses.
	var lapses: int

	static func read(json: Variant, reader: Reader) -> Offer:
		var fields := reader.as_dictionary(json)
		var result := Offer.new()
		result.id = reader.as_string(fields.get("id"))
		result.giver = reader.as_string(fields.get("giver"))
		result.giver_name = reader.as_string(fields.get("giver_name"))
		result.receiver = reader.as_string(fields.get("receiver"))
		result.price = reader.as_int(fields.get("price"))
		result.credits = reader.as_int(fields.get("credits"))
		result.goods = reader.as_dictionary(fields.get("goods"))
		for item: Variant in reader.as_array(fields.get("items")):
			result.items.append(Item.read(item, reader))
		for item: Variant in reader.as_array(fields.get("ships")):
			result.ships.append(OfferedShip.read(item, reader))
		if fields.get("station") != null:
			result.station = reader.as_string(fields.get("station"))
		result.lapses = reader.as_int(fields.get("lapses"))
		return result


## A ship in an offer.
class OfferedShip:
	var id: String
	var design: String
	## This and `fittings` are null for a ship that is as new.
	var hull_hp: Variant
	## The kind of each fitted item.
	var fittings: Array[String]

	static func read(json: Variant, reader: Reader) -> OfferedShip:
		var fields := reader.as_dictionary(json)
		var result := OfferedShip.new()
		result.id = reader.as_string(fields.get("id"))
		result.design = reader.as_string(fields.get("design"))
		if fields.get("hull_hp") != null:
			result.hull_hp = reader.as_float(fields.get("hull_hp"))
		if fields.get("fittings") != null:
			for item: Variant in reader.as_array(fields.get("fittings")):
				result.fittings.append(reader.as_string(item))
		return result


## Work that a faction pays for.
class Job:
	var id: String
	## The kind of work: `haul`, `mine`, `survey`, `tow` or `patrol`.
	var trade: String
	## The system where the job is to be done, or its goods delivered.
	var zone: String
	var station: String
	## For a haul, the good to carry. `origin` is the system that has it for sale.
	var good: String
	var origin: String
	var amount: int
	var done: int
	var priority: int
	var reward: int
	## The tick at which the job lapses, once it is taken.
	var deadline: Variant

	static func read(json: Variant, reader: Reader) -> Job:
		var fields := reader.as_dictionary(json)
		var result := Job.new()
		result.id = reader.as_string(fields.get("id"))
		result.trade = reader.as_string(fields.get("trade"))
		result.zone = reader.as_string(fields.get("zone"))
		if fields.get("station") != null:
			result.station = reader.as_string(fields.get("station"))
		if fields.get("good") != null:
			result.good = reader.as_string(fields.get("good"))
		if fields.get("origin") != null:
			result.origin = reader.as_string(fields.get("origin"))
		result.amount = reader.as_int(fields.get("amount"))
		result.done = reader.as_int(fields.get("done"))
		result.priority = reader.as_int(fields.get("priority"))
		result.reward = reader.as_int(fields.get("reward"))
		if fields.get("deadline") != null:
			result.deadline = reader.as_int(fields.get("deadline"))
		return result


## A side, and its wars.
class Faction:
	var name: String
	var at_war_with: Array[String]
	var corporations: Array[String]

	static func read(json: Variant, reader: Reader) -> Faction:
		var fields := reader.as_dictionary(json)
		var result := Faction.new()
		result.name = reader.as_string(fields.get("name"))
		for item: Variant in reader.as_array(fields.get("at_war_with")):
			result.at_war_with.append(reader.as_string(item))
		for item: Variant in reader.as_array(fields.get("corporations")):
			result.corporations.append(reader.as_string(item))
		return result


## Where a system is, and where its gates lead.
class System:
	var name: String
	## The system's position on the map.
	var position: PackedFloat64Array
	var gates: Array[String]
	## If the system has more gates than these, the `from` with which the `gates` query gives them.
	var next_gate: String

	static func read(json: Variant, reader: Reader) -> System:
		var fields := reader.as_dictionary(json)
		var result := System.new()
		result.name = reader.as_string(fields.get("name"))
		result.position = reader.as_floats(fields.get("position"), 2)
		for item: Variant in reader.as_array(fields.get("gates")):
			result.gates.append(reader.as_string(item))
		if fields.get("next_gate") != null:
			result.next_gate = reader.as_string(fields.get("next_gate"))
		return result


## Who holds a system, and on what terms.
class Claim:
	var owner: String
	## The credits that another faction's fleet pays to leave the system.
	var toll: int
	var blockade: String
	var siege: String
	var stations: Array[String]

	static func read(json: Variant, reader: Reader) -> Claim:
		var fields := reader.as_dictionary(json)
		var result := Claim.new()
		if fields.get("owner") != null:
			result.owner = reader.as_string(fields.get("owner"))
		result.toll = reader.as_int(fields.get("toll"))
		if fields.get("blockade") != null:
			result.blockade = reader.as_string(fields.get("blockade"))
		if fields.get("siege") != null:
			result.siege = reader.as_string(fields.get("siege"))
		for item: Variant in reader.as_array(fields.get("stations")):
			result.stations.append(reader.as_string(item))
		return result


## How busy a system is.
class Traffic:
	var fleets: int
	## Pilots are not told `ships`, `live` or `shard`.
	var ships: Variant
	var live: bool
	var shard: Variant

	static func read(json: Variant, reader: Reader) -> Traffic:
		var fields := reader.as_dictionary(json)
		var result := Traffic.new()
		result.fleets = reader.as_int(fields.get("fleets"))
		if fields.get("ships") != null:
			result.ships = reader.as_int(fields.get("ships"))
		if fields.get("live") != null:
			result.live = reader.as_bool(fields.get("live"))
		if fields.get("shard") != null:
			result.shard = reader.as_int(fields.get("shard"))
		return result


## Something to draw or to play a sound for.
class Effect:
	var type: String
	## The tick during which it happened.
	var tick: int
	var position: PackedFloat64Array
	## The ship that did it, or that it happened to. It is left out unless that ship is in view.
	var ship: String
	## For a hit or a death, the shooter. It is left out unless that ship is in view.
	var by: String
	## For a shot or a beam, the angle from the x axis.
	var direction: Variant
	## For a shot, its speed.
	var speed: Variant
	## How far a shot can fly, how long a beam is, or how far a ping spreads.
	var range: Variant
	## For a hit, the deepest part of the ship that it harmed.
	var on: String
	## For a hit, the hit points that it dealt.
	var damage: Variant

	static func read(json: Variant, reader: Reader) -> Effect:
		var fields := reader.as_dictionary(json)
		var result := Effect.new()
		result.type = reader.as_string(fields.get("type"))
		result.tick = reader.as_int(fields.get("tick"))
		result.position = reader.as_floats(fields.get("position"), 2)
		if fields.get("ship") != null:
			result.ship = reader.as_string(fields.get("ship"))
		if fields.get("by") != null:
			result.by = reader.as_string(fields.get("by"))
		if fields.get("direction") != null:
			result.direction = reader.as_float(fields.get("direction"))
		if fields.get("speed") != null:
			result.speed = reader.as_float(fields.get("speed"))
		if fields.get("range") != null:
			result.range = reader.as_float(fields.get("range"))
		if fields.get("on") != null:
			result.on = reader.as_string(fields.get("on"))
		if fields.get("damage") != null:
			result.damage = reader.as_float(fields.get("damage"))
		return result


## A snapshot, or what has changed since the last view.
class View:
	## The id of the subscription.
	var id: int
	## The first tick that has not run. The view shows the commands that were acknowledged for earlier ticks.
	var tick: int
	## Whether to forget all that the subscription has shown.
	var snapshot: bool
	## Whether the next view of this subscription is the rest of this one.
	var more: bool
	var zone: String
	## The zone's own clock, for orbits. It stands still between steps.
	var seconds: Variant
	## The zone steps on one tick in so many.
	var dilation: int
	## The sequence number of this client's last `act` that the zone has dealt with, or 0.
	var applied: int
	## The ids of the entities to remove. Apply these before `changed`.
	var removed: Array[String]
	## In a view of a zone, why each of `removed` is removed.
	var removals: Array[Removal]
	## A component that is left out has not changed.
	var changed: Array[Entity]
	## What has happened in the zone since the last view, oldest first.
	var effects: Array[Effect]

	static func read(json: Variant, reader: Reader) -> View:
		var fields := reader.as_dictionary(json)
		var result := View.new()
		result.id = reader.as_int(fields.get("id"))
		result.tick = reader.as_int(fields.get("tick"))
		if fields.get("snapshot") != null:
			result.snapshot = reader.as_bool(fields.get("snapshot"))
		if fields.get("more") != null:
			result.more = reader.as_bool(fields.get("more"))
		if fields.get("zone") != null:
			result.zone = reader.as_string(fields.get("zone"))
		if fields.get("seconds") != null:
			result.seconds = reader.as_float(fields.get("seconds"))
		result.dilation = reader.as_int(fields.get("dilation"))
		result.applied = reader.as_int(fields.get("applied"))
		if fields.get("removed") != null:
			for item: Variant in reader.as_array(fields.get("removed")):
				result.removed.append(reader.as_string(item))
		if fields.get("removals") != null:
			for item: Variant in reader.as_array(fields.get("removals")):
				result.removals.append(Removal.read(item, reader))
		if fields.get("changed") != null:
			for item: Variant in reader.as_array(fields.get("changed")):
				result.changed.append(Entity.read(item, reader))
		if fields.get("effects") != null:
			for item: Variant in reader.as_array(fields.get("effects")):
				result.effects.append(Effect.read(item, reader))
		return result


## The answer to `ping`.
class Pong:
	var id: int
	## The first tick that had not run when the ping came.
	var tick: int
	## The simulated seconds in a real second. It is 0 while the galaxy is paused.
	var speed: float

	static func read(json: Variant, reader: Reader) -> Pong:
		var fields := reader.as_dictionary(json)
		var result := Pong.new()
		result.id = reader.as_int(fields.get("id"))
		result.tick = reader.as_int(fields.get("tick"))
		result.speed = reader.as_float(fields.get("speed"))
		return result


## A refusal. A command that gets one has not used up its sequence number, unless the code says so.
class Problem:
	var code: String
	var message: String
	## The sequence number of the command that is refused.
	var sequence: Variant
	## The id of the query or the subscription that this refusal ends.
	var id: Variant
	## With `out_of_sequence`, the sequence number of the client's last durable command.
	var last_sequence: Variant

	static func read(json: Variant, reader: Reader) -> Problem:
		var fields := reader.as_dictionary(json)
		var result := Problem.new()
		result.code = reader.as_string(fields.get("code"))
		result.message = reader.as_string(fields.get("message"))
		if fields.get("sequence") != null:
			result.sequence = reader.as_int(fields.get("sequence"))
		if fields.get("id") != null:
			result.id = reader.as_int(fields.get("id"))
		if fields.get("last_sequence") != null:
			result.last_sequence = reader.as_int(fields.get("last_sequence"))
		return result


## How far the galaxy has come, and how fast it goes.
class GalaxyStatus:
	var scenario: String
	var tick: int
	var tick_rate: int
	var paused: bool
	var speed: float
	## Why no ticks are run, if none are.
	var waiting: String
	## The ids of the live shards. The list is empty for a pilot.
	var shards: Array[int]

	static func read(json: Variant, reader: Reader) -> GalaxyStatus:
		var fields := reader.as_dictionary(json)
		var result := GalaxyStatus.new()
		result.scenario = reader.as_string(fields.get("scenario"))
		result.tick = reader.as_int(fields.get("tick"))
		result.tick_rate = reader.as_int(fields.get("tick_rate"))
		result.paused = reader.as_bool(fields.get("paused"))
		result.speed = reader.as_float(fields.get("speed"))
		if fields.get("waiting") != null:
			result.waiting = reader.as_string(fields.get("waiting"))
		for item: Variant in reader.as_array(fields.get("shards")):
			result.shards.append(reader.as_int(item))
		return result


## The names that commands may use.
class Catalog:
	var factions: Array[Faction]
	var designs: Array[String]
	var goods: Array[String]
	## The kinds of item.
	var items: Array[String]
	## The names of the game's services.
	var services: Array[String]
	## If there is more, the `from` that gives it.
	var next: String

	static func read(json: Variant, reader: Reader) -> Catalog:
		var fields := reader.as_dictionary(json)
		var result := Catalog.new()
		for item: Variant in reader.as_array(fields.get("factions")):
			result.factions.append(Faction.read(item, reader))
		for item: Variant in reader.as_array(fields.get("designs")):
			result.designs.append(reader.as_string(item))
		for item: Variant in reader.as_array(fields.get("goods")):
			result.goods.append(reader.as_string(item))
		if fields.get("items") != null:
			for item: Variant in reader.as_array(fields.get("items")):
				result.items.append(reader.as_string(item))
		if fields.get("services") != null:
			for item: Variant in reader.as_array(fields.get("services")):
				result.services.append(reader.as_string(item))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A page of the map.
class Systems:
	var systems: Array[ChartedSystem]
	## If there are more, the `from` that gives them.
	var next: String

	static func read(json: Variant, reader: Reader) -> Systems:
		var fields := reader.as_dictionary(json)
		var result := Systems.new()
		for item: Variant in reader.as_array(fields.get("systems")):
			result.systems.append(ChartedSystem.read(item, reader))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A system as the map shows it.
class ChartedSystem:
	var name: String
	## The system's position on the map.
	var position: PackedFloat64Array
	var gates: Array[String]
	## If the system has more gates than these, the `from` with which the `gates` query gives them.
	var next_gate: String
	var owner: String
	## The credits that another faction's fleet pays to leave the system.
	var toll: int
	var blockade: String
	var siege: String
	var stations: Array[String]

	static func read(json: Variant, reader: Reader) -> ChartedSystem:
		var fields := reader.as_dictionary(json)
		var result := ChartedSystem.new()
		result.name = reader.as_string(fields.get("name"))
		result.position = reader.as_floats(fields.get("position"), 2)
		for item: Variant in reader.as_array(fields.get("gates")):
			result.gates.append(reader.as_string(item))
		if fields.get("next_gate") != null:
			result.next_gate = reader.as_string(fields.get("next_gate"))
		if fields.get("owner") != null:
			result.owner = reader.as_string(fields.get("owner"))
		result.toll = reader.as_int(fields.get("toll"))
		if fields.get("blockade") != null:
			result.blockade = reader.as_string(fields.get("blockade"))
		if fields.get("siege") != null:
			result.siege = reader.as_string(fields.get("siege"))
		for item: Variant in reader.as_array(fields.get("stations")):
			result.stations.append(reader.as_string(item))
		return result


## Who is in a system.
class Occupancy:
	var tick: int
	## The journeys that dwell there.
	var fleets: Array[String]
	## A pilot is told only of its own, since others may be undetected.
	var ships: Array[Occupant]
	## If there are more, the `from` that gives them.
	var next: String

	static func read(json: Variant, reader: Reader) -> Occupancy:
		var fields := reader.as_dictionary(json)
		var result := Occupancy.new()
		result.tick = reader.as_int(fields.get("tick"))
		for item: Variant in reader.as_array(fields.get("fleets")):
			result.fleets.append(reader.as_string(item))
		for item: Variant in reader.as_array(fields.get("ships")):
			result.ships.append(Occupant.read(item, reader))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A ship in a system.
class Occupant:
	var id: String
	var faction: String
	## The id of its owner, if that is a player.
	var player: String

	static func read(json: Variant, reader: Reader) -> Occupant:
		var fields := reader.as_dictionary(json)
		var result := Occupant.new()
		result.id = reader.as_string(fields.get("id"))
		result.faction = reader.as_string(fields.get("faction"))
		if fields.get("player") != null:
			result.player = reader.as_string(fields.get("player"))
		return result


## A page of the systems that one system's gates lead to.
class Gates:
	var gates: Array[String]
	## If there are more, the `from` that gives them.
	var next: String

	static func read(json: Variant, reader: Reader) -> Gates:
		var fields := reader.as_dictionary(json)
		var result := Gates.new()
		for item: Variant in reader.as_array(fields.get("gates")):
			result.gates.append(reader.as_string(item))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## What a system's stations trade.
class Market:
	var tick: int
	## A station with many goods may go on in the next page.
	var stations: Array[Stall]
	## If there is more, the `from` that gives it.
	var next: String

	static func read(json: Variant, reader: Reader) -> Market:
		var fields := reader.as_dictionary(json)
		var result := Market.new()
		result.tick = reader.as_int(fields.get("tick"))
		for item: Variant in reader.as_array(fields.get("stations")):
			result.stations.append(Stall.read(item, reader))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## One station's market.
class Stall:
	var station: String
	var kind: String
	## How many units of each good the station can hold.
	var capacity: int
	var wares: Array[Ware]
	## The id of the player who keeps the station.
	var keeper: String
	## The items on sale.
	var items: Array[ItemOnSale]
	## The ships that can be bought now.
	var ships: Array[ShipOnSale]

	static func read(json: Variant, reader: Reader) -> Stall:
		var fields := reader.as_dictionary(json)
		var result := Stall.new()
		result.station = reader.as_string(fields.get("station"))
		result.kind = reader.as_string(fields.get("kind"))
		result.capacity = reader.as_int(fields.get("capacity"))
		for item: Variant in reader.as_array(fields.get("wares")):
			result.wares.append(Ware.read(item, reader))
		if fields.get("keeper") != null:
			result.keeper = reader.as_string(fields.get("keeper"))
		if fields.get("items") != null:
			for item: Variant in reader.as_array(fields.get("items")):
				result.items.append(ItemOnSale.read(item, reader))
		if fields.get("ships") != null:
			for item: Variant in reader.as_array(fields.get("ships")):
				result.ships.append(ShipOnSale.read(item, reader))
		return result


## A good at one station.
class Ware:
	var good: String
	var stock: int
	## What the next unit costs, if the station sells any.
	var ask: Variant
	## What the next unit fetches before tax, if the station buys any.
	var offer: Variant

	static func read(json: Variant, reader: Reader) -> Ware:
		var fields := reader.as_dictionary(json)
		var result := Ware.new()
		result.good = reader.as_string(fields.get("good"))
		result.stock = reader.as_int(fields.get("stock"))
		if fields.get("ask") != null:
			result.ask = reader.as_float(fields.get("ask"))
		if fields.get("offer") != null:
			result.offer = reader.as_float(fields.get("offer"))
		return result


## An item that a station sells.
class ItemOnSale:
	var id: String
	var kind: String
	## From 0 to 1.
	var quality: float
	## The quality in words, such as `rare +2`.
	var rarity: String
	var durability_hp: float
	var price: int

	static func read(json: Variant, reader: Reader) -> ItemOnSale:
		var fields := reader.as_dictionary(json)
		var result := ItemOnSale.new()
		result.id = reader.as_string(fields.get("id"))
		result.kind = reader.as_string(fields.get("kind"))
		result.quality = reader.as_float(fields.get("quality"))
		result.rarity = reader.as_string(fields.get("rarity"))
		result.durability_hp = reader.as_float(fields.get("durability_hp"))
		result.price = reader.as_int(fields.get("price"))
		return result


## A design that a shipyard sells.
class ShipOnSale:
	var design: String
	var price: int

	static func read(json: Variant, reader: Reader) -> ShipOnSale:
		var fields := reader.as_dictionary(json)
		var result := ShipOnSale.new()
		result.design = reader.as_string(fields.get("design"))
		result.price = reader.as_int(fields.get("price"))
		return result


## A fleet on its way.
class Journey:
	var tick: int
	var faction: String
	var ships: Array[String]
	var zone: String
	## The systems still to enter.
	var route: Array[String]
	var purse: int
	## The tick at which the fleet will arrive if nothing delays it. It is null while the fleet is halted.
	var eta: Variant
	## Why the fleet is halted, if it is: `stranded`, `blockaded` or `choosing`.
	var halt: String
	## The transit event that the fleet's owner must answer.
	var event: String
	var choices: Array[String]
	## If `route` or `ships` has more, the `from` that gives it.
	var next: String

	static func read(json: Variant, reader: Reader) -> Journey:
		var fields := reader.as_dictionary(json)
		var result := Journey.new()
		result.tick = reader.as_int(fields.get("tick"))
		result.faction = reader.as_string(fields.get("faction"))
		for item: Variant in reader.as_array(fields.get("ships")):
			result.ships.append(reader.as_string(item))
		result.zone = reader.as_string(fields.get("zone"))
		for item: Variant in reader.as_array(fields.get("route")):
			result.route.append(reader.as_string(item))
		result.purse = reader.as_int(fields.get("purse"))
		if fields.get("eta") != null:
			result.eta = reader.as_int(fields.get("eta"))
		if fields.get("halt") != null:
			result.halt = reader.as_string(fields.get("halt"))
		if fields.get("event") != null:
			result.event = reader.as_string(fields.get("event"))
		for item: Variant in reader.as_array(fields.get("choices")):
			result.choices.append(reader.as_string(item))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A page of a faction's board.
class Jobs:
	var jobs: Array[Job]
	## If there are more, the `from` that gives them.
	var next: String

	static func read(json: Variant, reader: Reader) -> Jobs:
		var fields := reader.as_dictionary(json)
		var result := Jobs.new()
		for item: Variant in reader.as_array(fields.get("jobs")):
			result.jobs.append(Job.read(item, reader))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A part of the event log, in order.
class Events:
	## Each event has a `tick`, an `actor`, an `n` and a `kind`, as in an events file.
	var events: Array[Dictionary]
	## The position just after these events, from which to go on reading.
	var cursor: String

	static func read(json: Variant, reader: Reader) -> Events:
		var fields := reader.as_dictionary(json)
		var result := Events.new()
		for item: Variant in reader.as_array(fields.get("events")):
			result.events.append(reader.as_dictionary(item))
		result.cursor = reader.as_string(fields.get("cursor"))
		return result


## A page of the players' names.
class Players:
	var players: Array[String]
	## If there are more, the `from` that gives them.
	var next: String

	static func read(json: Variant, reader: Reader) -> Players:
		var fields := reader.as_dictionary(json)
		var result := Players.new()
		for item: Variant in reader.as_array(fields.get("players")):
			result.players.append(reader.as_string(item))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## A player's account, and a page of its jobs, ships, offers and hangars.
class Player:
	var id: String
	var name: String
	var faction: String
	var corporation: String
	var credits: int
	var banned: bool
	## One of `present`, `lingering` and `absent`.
	var presence: String
	## The standings that the player has of its own, by faction.
	var standings: Dictionary
	var ships: Array[Holding]
	var jobs: Array[Job]
	var stored: Array[Stored]
	var offers: Array[Offer]
	## If there is more, the `from` that gives it.
	var next: String

	static func read(json: Variant, reader: Reader) -> Player:
		var fields := reader.as_dictionary(json)
		var result := Player.new()
		result.id = reader.as_string(fields.get("id"))
		result.name = reader.as_string(fields.get("name"))
		result.faction = reader.as_string(fields.get("faction"))
		if fields.get("corporation") != null:
			result.corporation = reader.as_string(fields.get("corporation"))
		result.credits = reader.as_int(fields.get("credits"))
		result.banned = reader.as_bool(fields.get("banned"))
		result.presence = reader.as_string(fields.get("presence"))
		if fields.get("standings") != null:
			result.standings = reader.as_dictionary(fields.get("standings"))
		for item: Variant in reader.as_array(fields.get("ships")):
			result.ships.append(Holding.read(item, reader))
		for item: Variant in reader.as_array(fields.get("jobs")):
			result.jobs.append(Job.read(item, reader))
		if fields.get("stored") != null:
			for item: Variant in reader.as_array(fields.get("stored")):
				result.stored.append(Stored.read(item, reader))
		if fields.get("offers") != null:
			for item: Variant in reader.as_array(fields.get("offers")):
				result.offers.append(Offer.read(item, reader))
		if fields.get("next") != null:
			result.next = reader.as_string(fields.get("next"))
		return result


## What a service shows the client.
class ServiceView:
	var tick: int
	var data: Variant

	static func read(json: Variant, reader: Reader) -> ServiceView:
		var fields := reader.as_dictionary(json)
		var result := ServiceView.new()
		result.tick = reader.as_int(fields.get("tick"))
		result.data = fields.get("data")
		return result


## What a backend has attached to an entity.
class Metadata:
	## The value is null if nothing is attached.
	var value: Variant

	static func read(json: Variant, reader: Reader) -> Metadata:
		var fields := reader.as_dictionary(json)
		var result := Metadata.new()
		result.value = fields.get("value")
		return result


## The rest of what a `fight_flown` event tells.
class FightDetails:
	var start: String
	## Whether ships joined the fight, or docked or travelled out of it, so that the forecast no longer applied.
	var is_disturbed: bool
	var first: FightSide
	var second: FightSide

	static func read(json: Variant, reader: Reader) -> FightDetails:
		var fields := reader.as_dictionary(json)
		var result := FightDetails.new()
		result.start = reader.as_string(fields.get("start"))
		result.is_disturbed = reader.as_bool(fields.get("is_disturbed"))
		result.first = FightSide.read(fields.get("first"), reader)
		result.second = FightSide.read(fields.get("second"), reader)
		return result


## One side of a fight that was flown.
class FightSide:
	var faction: String
	## This is false for both sides if the fight was not decided.
	var has_won: bool
	## The ships with which the side began.
	var ships: int
	## How many of them the forecast expected it to lose.
	var expected_lost: float
	## The damage rate of its armed ships at the start, as a multiple of that of new ships of their designs.
	var damage: float
	## Their hull and armour, in the same way.
	var endurance: float

	static func read(json: Variant, reader: Reader) -> FightSide:
		var fields := reader.as_dictionary(json)
		var result := FightSide.new()
		result.faction = reader.as_string(fields.get("faction"))
		result.has_won = reader.as_bool(fields.get("has_won"))
		result.ships = reader.as_int(fields.get("ships"))
		result.expected_lost = reader.as_float(fields.get("expected_lost"))
		result.damage = reader.as_float(fields.get("damage"))
		result.endurance = reader.as_float(fields.get("endurance"))
		return result
