//! Players' names, as in `docs/serving.md`.

use orrery_model::{AdminCommand, CommandResult, PlayerAdminOp, PlayerCommand, Rejection};

use crate::rig::*;

fn enrol(rig: &mut Rig, name: &str) -> CommandResult {
    rig.admin(AdminCommand::Enrol(name.into(), AZURE))
}

#[test]
fn a_name_that_looks_like_a_players_is_taken() {
    let twins = [
        ("Zo\u{eb}", "zo\u{eb}"),
        ("Zo\u{eb}", "Zoe\u{308}"),
        ("Zo\u{eb}", "Zo\u{eb}\u{308}"),
        ("Zo\u{eb}", "Zo\u{451}"),
        ("Zo\u{eb}", " Zo\u{eb} "),
        ("Zo\u{eb}", "Zo\u{eb}\u{200b}"),
        ("Zo\u{eb}", "Z\u{ad}o\u{200d}\u{eb}\u{fe0f}"),
        ("Zo\u{eb}", "Zo\u{eb}\u{2060}"),
        ("Zo\u{eb}", "Zo\u{eb}\u{2800}"),
        ("ada king", "ada  king"),
        ("ada king", "ada\u{a0}\u{200b} king"),
        ("ada", "\u{430}d\u{430}"),
        ("ada", "\u{ff41}\u{ff44}\u{ff41}"),
        ("hal", "\u{41d}al"),
        ("Bill", "BiII"),
        ("Bill", "BILL"),
        ("Bill", "Bi\u{307}ll"),
        ("cora", "\u{3f2}ora"),
        ("Stra\u{df}e", "STRASSE"),
        ("bot0", "botO"),
    ];
    for (name, twin) in twins {
        for [first, second] in [[name, twin], [twin, name]] {
            let mut rig = Rig::new("A-B", &[]);
            rig.create_player(first);
            assert_eq!(enrol(&mut rig, second), rejected(Rejection::NameTaken), "{second:?}");
        }
    }
}

#[test]
fn ordinary_names_in_any_script_are_players_of_their_own() {
    let names = [
        "Zoe",
        "Zo\u{eb}",
        "Ali",
        "All",
        "ada king",
        "adaking",
        "bot0",
        "bot1",
        "pilot10",
        "pilot11",
        "Андрей",
        "Σοφία",
        "李明",
        "さくら",
        "민준",
        "שרה",
        "علی\u{200c}رضا",
        "ශ්\u{200d}රී",
        "प्रिया",
        "👩\u{200d}🚀",
    ];
    let mut rig = Rig::new("A-B", &[]);
    for name in names {
        let player = rig.create_player(name);
        assert_eq!(&*rig.player(player).name, name);
    }
}

#[test]
fn a_name_that_shows_nothing_or_controls_layout_is_illegible() {
    let blank = ["", " ", "\u{200b}", "\u{3164}", "\u{2800} ", "\u{301}"];
    let controlling = ["\u{202e}\u{eb}oZ", "a\u{2067}b", "ada\u{200f}", "a\u{2028}b", "a\tb"];
    let mut rig = Rig::new("A-B", &[]);
    let filled = ["a\u{115f}b", "a\u{1160}b", "a\u{3164}b", "a\u{ffa0}b"];
    for name in blank.into_iter().chain(controlling).chain(filled) {
        assert_eq!(enrol(&mut rig, name), rejected(Rejection::IllegibleName), "{name:?}");
    }
}

#[test]
fn a_guest_and_a_player_hold_their_looks_until_they_are_deleted() {
    let mut rig = Rig::new("A-B", &[]);
    let guest = |name: &str| AdminCommand::EnrolGuest(name.into(), AZURE);
    rig.create_player("Ian");
    made(rig.admin(guest("bob")));
    assert_eq!(rig.admin(guest("ian")), rejected(Rejection::NameTaken));
    assert_eq!(enrol(&mut rig, "Bob"), rejected(Rejection::NameTaken));

    assert_eq!(rig.admin(AdminCommand::Player("Ian".into(), PlayerAdminOp::Delete)), DONE);
    rig.run_for(61.0 * MINUTE);
    for name in ["ian", "lan", "Bob"] {
        rig.create_player(name);
    }
}

#[test]
fn a_gift_to_another_spelling_goes_to_nobody() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    rig.create_player("Ian");
    let gift = PlayerCommand::GiveCredits("lan".into(), 100);
    assert_eq!(rig.command(ada, gift), rejected(Rejection::NoSuchPlayer));
    assert_eq!(rig.player(ada).credits, 1000);
}
