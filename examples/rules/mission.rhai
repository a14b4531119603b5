// An instanced mission. A pilot is taken to a system of their own, and brought back when its raiders
// are destroyed or the time is up. Each player has a state of their own.

const STATE = #{ run: () };
const PILOT_CALLS = #{ enter: #{} };

fn lair() {
    `Lair ${key()}`
}

fn pilot_enter(pilot, fields) {
    if this.run != () {
        refuse("already_on_a_mission");
    }
    if given().credits != SETTINGS.fee || given().parcel != () {
        refuse(`the fee is ${SETTINGS.fee} credits`);
    }
    let home = pilot.ship?.zone ?? refuse("name_a_ship_that_is_in_a_system");
    this.run = #{ ship: pilot.ship.id, home: home, raiders: SETTINGS.raiders.len(), has_ended: false };
    command(#{ type: "create_system", zone: lair() });
    // The mission goes on whether or not its pilot is connected.
    command(#{ type: "pin_system", zone: lair(), live: true });
    command(#{ type: "move_ship", zone: home, ship: pilot.ship.id, to: lair(), position: [3000, 0] }, "entered");
}

fn reply(tag, reply) {
    if tag == "entered" && reply.accepted {
        burn(SETTINGS.fee);
        for (design, place) in SETTINGS.raiders {
            let position = [2700, 100 * place];
            command(#{ type: "deploy_ship", zone: lair(), design: design, faction: SETTINGS.enemy, position: position });
        }
        set_timer("time_up", SETTINGS.seconds);
    } else if tag == "entered" {
        pay(key(), SETTINGS.fee);
        this.end("failed");
    } else if tag == "left" {
        this.remove_lair();
    } else if reply.accepted {
        this.run = ();
    } else {
        // The system is not empty yet.
        set_timer("remove", 10);
    }
}

fn on_destroyed(event) {
    if this.run == () || this.run.has_ended || event.zone != lair() {
        return;
    }
    if event.ship == this.run.ship {
        this.end("lost");
        return;
    }
    this.run.raiders -= 1;
    if this.run.raiders == 0 {
        mint(SETTINGS.reward);
        pay(key(), SETTINGS.reward);
        this.end("won");
    }
}

fn timer(name, data) {
    if name == "time_up" { this.end("time_up") } else { this.leave() }
}

fn end(result) {
    this.run.has_ended = true;
    cancel_timer("time_up");
    emit(key(), "mission_ended", result);
    this.leave();
}

fn leave() {
    command(#{ type: "move_ship", zone: lair(), ship: this.run.ship, to: this.run.home }, "left");
}

fn remove_lair() {
    command(#{ type: "remove_system", zone: lair(), discard_ships: true }, "removed");
}

fn view(reader) {
    this.run
}
