// Ship insurance. A premium buys one new ship of the same design, if the insured one is destroyed
// within the term. Each player has a state of their own.
//
// Keep each premium above what the ship's fittings sell for. Or else a player could strip a ship, have
// a friend destroy the hull, and gain by the claim.

const STATE = #{ policies: #{} };
const PILOT_CALLS = #{ insure: #{} };

fn pilot_insure(pilot, fields) {
    let ship = pilot.ship ?? refuse("name_a_ship");
    let premium = SETTINGS.premiums[ship.design] ?? refuse("uninsurable");
    if ship.id in this.policies {
        refuse("already_insured");
    }
    if given().credits != premium || given().parcel != () {
        refuse(`the premium is ${premium} credits`);
    }
    burn(premium);
    this.policies[ship.id] = ship.design;
    set_timer(ship.id, SETTINGS.term_s);
}

fn on_destroyed(event) {
    if event.player != key() || event.ship !in this.policies {
        return;
    }
    let design = this.policies.remove(event.ship);
    cancel_timer(event.ship);
    // A ship that its owner has destroyed, or that the game has removed, is not replaced.
    if event.by_player != key() && event.cause != "removed" {
        let station = system(SETTINGS.home).stations[0].id;
        command(#{ type: "deploy_ship", zone: SETTINGS.home, design: design, player: key(), station: station });
        emit(key(), "claim_paid", #{ ship: event.ship });
    }
}

// The term has run out. A timer has the name of its ship.
fn timer(ship, data) {
    this.policies.remove(ship);
}

fn view(reader) {
    this.policies
}
