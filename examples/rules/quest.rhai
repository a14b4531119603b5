// A quest: destroy three raiders in one system. Each player has a state of their own.

const STATE = #{ stage: "open", kills: #{} };
const PILOT_CALLS = #{ accept: #{} };

fn pilot_accept(pilot, fields) {
    if this.stage != "open" {
        refuse("already_accepted");
    }
    this.stage = "hunting";
}

fn on_destroyed(event) {
    let is_our_kill = event.by_player == key() && event.faction == SETTINGS.raiders;
    if this.stage != "hunting" || !is_our_kill {
        return;
    }
    this.kills[event.zone] = (this.kills[event.zone] ?? 0) + 1;
    if this.kills[event.zone] == 3 {
        this = #{ stage: "done", kills: #{} };
        mint(SETTINGS.reward);
        pay(key(), SETTINGS.reward);
        emit(key(), "quest_done", #{ zone: event.zone });
    }
}

fn view(reader) {
    this
}
