// A bounty on players who kill friends. Each player has a state of their own.
//
// Keep the bounty below the price of the cheapest ship, or two players could take turns to earn it.

const STATE = #{ wronged: [] };
const PILOT_CALLS = #{ pay_fine: #{} };

fn on_destroyed(event) {
    if event.by_player == () || event.by_player == event.player {
        return;
    }
    if event.by_player == key() {
        this.judge(event);
    } else if this.is_wanted() {
        mint(SETTINGS.bounty);
        pay(event.by_player, SETTINGS.bounty);
        emit("everyone", "bounty_paid", #{ outlaw: key() });
        this.pardon();
    }
}

fn judge(kill) {
    let regard = standing(kill.faction, kill.by_faction);
    let was_friend = kill.faction == kill.by_faction || regard in ["friendly", "beloved"];
    if was_friend && kill.faction !in this.wronged {
        this.wronged.push(kill.faction);
        command(#{ type: "set_standing", faction: kill.faction, player: key(), standing: "hated" });
        emit("everyone", "wanted", #{ outlaw: key(), bounty: SETTINGS.bounty });
    }
}

fn pilot_pay_fine(pilot, fields) {
    if !this.is_wanted() {
        refuse("not_wanted");
    }
    if given().credits != SETTINGS.fine || given().parcel != () {
        refuse(`the fine is ${SETTINGS.fine} credits`);
    }
    burn(SETTINGS.fine);
    this.pardon();
}

// No shipyard sells to an outlaw.
fn review_buy_ship(pilot, command) {
    if this.is_wanted() {
        refuse("no_ships_for_outlaws");
    }
}

fn is_wanted() {
    !this.wronged.is_empty()
}

fn pardon() {
    for faction in this.wronged {
        command(#{ type: "set_standing", faction: faction, player: key() });
    }
    this.wronged = [];
}

fn view(reader) {
    #{ wanted_by: this.wronged, fine: SETTINGS.fine }
}
