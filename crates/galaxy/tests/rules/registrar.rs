//! A backend's commands, as in `docs/serving.md` and `docs/api.md`.

use orrery_model::sight::{ActorQuery, Registration};
use orrery_model::{AdminCommand, PlayerAdminOp, PlayerCommand, REGISTRAR, Rejection};

use crate::rig::*;

const DAY: f64 = 24.0 * 60.0 * MINUTE;
const DAY_MS: u64 = 86_400_000;

fn to_ada(op: PlayerAdminOp) -> AdminCommand {
    AdminCommand::Player("ada".into(), op)
}

fn registration(rig: &mut Rig, name: &str) -> Option<Registration> {
    rig.ask(REGISTRAR, ActorQuery::Registration(name.into()))
}

#[test]
fn a_new_player_is_granted_its_credits_and_its_name_is_then_taken() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = made(rig.admin(AdminCommand::Enrol("ada".into(), CRIMSON)));
    assert_eq!(rig.admin(AdminCommand::Enrol("ada".into(), AZURE)), rejected(Rejection::NameTaken));

    assert_eq!(registration(&mut rig, "ada").unwrap().player, ada);
    assert_eq!(rig.player(ada).faction, CRIMSON);
    assert_eq!(rig.summary().totals.ledger.minted.grants, 1000);
    let logged = rig.events("backend_command", &["by", "refusal"]);
    assert_eq!(logged, ["0.2s backend none", "1s backend name_taken"]);
}

#[test]
fn deleting_a_player_removes_its_ships_and_credits_and_frees_its_name() {
    let mut rig = Rig::new("A-B", &[]);
    let first = rig.create_player("ada");
    rig.spawn_ship("ada", zone('A'));
    assert_eq!(rig.admin(to_ada(PlayerAdminOp::Delete)), DONE);
    assert_eq!(rig.admin(to_ada(PlayerAdminOp::Kick)), rejected(Rejection::NoSuchPlayer));
    assert_eq!(rig.command(first, PlayerCommand::Nothing), rejected(Rejection::NoSuchPlayer));
    let summary = rig.summary();
    assert_eq!(summary.census.ships.count, 0);
    assert_eq!(summary.totals.ledger.spent.withdrawals, 1000);

    rig.unix_ms = 600_000;
    let second = rig.create_player("ada");
    assert_ne!(second, first);
    assert!(rig.player(second).ships.is_empty());
    // Tokens from up to a minute before the new player's creation are the deleted player's.
    assert_eq!(registration(&mut rig, "ada").unwrap().name_reused_at_ms, Some(540_000));
}

#[test]
fn a_guest_that_never_connects_is_deleted_after_an_hour() {
    let mut rig = Rig::new("A-B", &[]);
    made(rig.admin(AdminCommand::EnrolGuest("guest".into(), AZURE)));
    rig.create_player("ada");
    assert!(registration(rig.run_until(60.0 * MINUTE - 1.0), "guest").is_some());
    assert!(registration(rig.run_until(60.0 * MINUTE + 1.0), "guest").is_none());
    assert!(registration(rig.run_until(120.0 * MINUTE), "ada").is_some());
}

#[test]
fn a_command_with_a_key_takes_effect_once_and_the_key_serves_no_other_command() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    let grant = |rig: &mut Rig, credits| {
        rig.submit_admin(Some(("order-1", credits)), to_ada(PlayerAdminOp::Grant(credits)))
    };
    let first = grant(&mut rig, 50);
    let before_the_result = grant(&mut rig, 50);
    let after_the_result = grant(rig.run_for(1.0), 50);
    let another_command = grant(&mut rig, 70);
    rig.run_for(1.0);
    for command_id in [first, before_the_result, after_the_result] {
        assert_eq!(rig.result_of(command_id), DONE);
    }
    assert_eq!(rig.result_of(another_command), rejected(Rejection::KeyReused));
    assert_eq!(rig.player(ada).credits, 1050);
}

#[test]
fn a_key_is_forgotten_only_when_a_day_has_passed_by_both_clocks() {
    let credits_after_repeat = |galaxy_s: f64, wall_ms: u64| {
        let mut rig = Rig::new("A-B", &[]);
        let ada = rig.create_player("ada");
        rig.submit_admin(Some(("order-1", 0)), to_ada(PlayerAdminOp::Grant(50)));
        rig.run_for(galaxy_s).unix_ms = wall_ms;
        rig.submit_admin(Some(("order-1", 0)), to_ada(PlayerAdminOp::Grant(50)));
        rig.run_for(1.0).player(ada).credits
    };
    assert_eq!(credits_after_repeat(DAY + 1.0, DAY_MS - 1000), 1050);
    assert_eq!(credits_after_repeat(DAY - 1.0, DAY_MS), 1050);
    assert_eq!(credits_after_repeat(DAY + 1.0, DAY_MS), 1100);
}

#[test]
fn a_banned_players_commands_are_rejected_until_it_is_unbanned() {
    let mut rig = Rig::new("A-B", &[]);
    let ada = rig.create_player("ada");
    let bob = rig.create_player("bob");
    let gift = || PlayerCommand::GiveCredits("bob".into(), 100);
    assert_eq!(rig.admin(to_ada(PlayerAdminOp::Ban(true))), DONE);
    assert_eq!(rig.command(ada, gift()), rejected(Rejection::Banned));
    assert_eq!(rig.admin(to_ada(PlayerAdminOp::Ban(false))), DONE);
    assert_eq!(rig.command(ada, gift()), DONE);
    assert_eq!(rig.player(bob).credits, 1100);
}
