//! What happens to mail, inputs and timers that reach an actor which does not take them.

use std::sync::Arc;

use orrery_kernel::{Genesis, Id, Lockstep, Summary, Tick, TickRate, World};
use orrery_model::recipients::CoordinatorMessage;
use orrery_model::{
    Arrival, Atlas, Chart, CommandId, FactionId, GalaxyProtocol, Input, Mail, PackedShip,
    PlayerMail, Received, SpawnSpec, Timer, Turn, Vec2, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::metadata::MetadataHolder;
use crate::registrar::Registrar;
use crate::{Census, Galaxy};

const SENDER: Id = Id::root(0);
const RECIPIENT: Id = Id::root(1);

fn default_galaxy() -> Galaxy {
    let files = [
        "seed = 1\nlength = '1d'",
        include_str!("../../../config/defaults.toml"),
        include_str!("../../../config/economy.toml"),
        include_str!("../../../config/politics.toml"),
        include_str!("../../../config/matchup.toml"),
        include_str!("../../../config/catalog.toml"),
    ];
    let mut table: toml::Table = files.join("\n").parse().unwrap();
    table.remove("include");
    table.remove("arena");
    table["strategies"].as_table_mut().unwrap().retain(|name, _| name == "balanced");
    Galaxy::new(table.try_into().unwrap(), Default::default()).unwrap()
}

/// A world of the actors that need no founding.
#[derive(Clone)]
struct TestWorld;

#[derive(Clone, Serialize, Deserialize)]
enum TestActor {
    /// Sends this mail to the recipient and ends, so that nothing can come back to it.
    Sender(Vec<Mail>),
    /// Gives this mail to the recipient as if the recipient had sent it, and it had come back.
    Returner(Vec<Mail>),
    /// Stands in for the coordinator, and fails the test if it is given anything to handle.
    Coordinator,
    Registrar(Box<Registrar>),
    Metadata(MetadataHolder),
}

impl World for TestWorld {
    type Protocol = GalaxyProtocol;
    type Actor = TestActor;
    type Census = Census;

    fn spawn(&self, _: SpawnSpec) -> TestActor {
        panic!("these tests spawn nothing")
    }

    fn take_turn(
        &self,
        actor: &mut TestActor,
        inbox: impl Iterator<Item = Received>,
        turn: &mut Turn,
    ) {
        for received in inbox {
            if let Received::Input(_) = received {
                // Only a zone takes this timer.
                turn.set_timer(turn.now().after(1), Timer::Step);
            }
            match actor {
                TestActor::Sender(all_mail) => {
                    for mail in all_mail.drain(..) {
                        turn.send(RECIPIENT, mail);
                    }
                    turn.end();
                }
                TestActor::Returner(all_mail) => {
                    for mail in all_mail.drain(..) {
                        turn.send_back(RECIPIENT, mail);
                    }
                }
                TestActor::Coordinator => {
                    assert!(CoordinatorMessage::accept(received, turn).is_none())
                }
                TestActor::Registrar(registrar) => {
                    registrar.receive(received, &default_galaxy(), turn)
                }
                TestActor::Metadata(holder) => holder.receive(received, turn),
            }
        }
    }

    fn count_mail(mail: &Mail, census: &mut Census) {
        census.count_mail(mail);
    }
}

fn recipients() -> [TestActor; 3] {
    [
        TestActor::Coordinator,
        TestActor::Registrar(Box::default()),
        TestActor::Metadata(MetadataHolder::default()),
    ]
}

fn start(recipient: TestActor, sender: TestActor, workers: usize) -> Lockstep<TestWorld> {
    let mut genesis = Genesis::new(1, TickRate { ticks_per_second: 30, mail_delay_ticks: 6 });
    genesis.add(SENDER, sender);
    genesis.add(RECIPIENT, recipient);
    genesis.start(SENDER, Tick(0));
    let atlas = Arc::new(Atlas::new(vec![("Sol".into(), Vec2::ZERO)], Vec::new()));
    Lockstep::new(&TestWorld, genesis.finish(Chart::new(atlas, &["us".into()])), workers)
}

fn finish(mut world: Lockstep<TestWorld>) -> Summary<TestWorld> {
    world.run_until(Tick(100)).expect("no actor panics");
    world.summarise()
}

/// Three pieces of mail that none of the recipients takes, with one ship and 123 credits in all.
fn valuable_mail() -> Vec<Mail> {
    let faction = FactionId(0);
    let ships = vec![PackedShip::new(Id::root(9), "hauler".into(), faction, None)];
    let arrival = Arrival {
        ships,
        faction,
        from: ZoneId(0),
        purse: 100,
        order_id: None,
        entered: Tick(0),
        result: Ok(0),
    };
    let command_id =
        CommandId { account: SENDER, client: 1, sequence: 1, fingerprint: 0, tick: Tick(0) };
    let top_up = PlayerMail::Steer(command_id, orrery_model::Steering::TopUp(3));
    vec![Mail::Arrival(Box::new(arrival)), Mail::Payment(20), Mail::PlayerMail(Box::new(top_up))]
}

#[test]
fn misaddressed_mail_goes_to_lost_property_with_its_ships_and_credits() {
    for recipient in recipients() {
        let summary = finish(start(recipient, TestActor::Sender(valuable_mail()), 1));
        assert_eq!(summary.lost_mail, 3);
        assert_eq!(summary.census.ships.count, 1);
        assert_eq!(summary.census.credits, 123);
    }
}

#[test]
fn lost_property_is_the_same_on_any_placement_and_after_a_restore() {
    let alone = finish(start(TestActor::Coordinator, TestActor::Sender(valuable_mail()), 1));
    let mut spread = start(TestActor::Coordinator, TestActor::Sender(valuable_mail()), 3);
    spread.run_until(Tick(50)).unwrap();
    let restored = finish(Lockstep::new(&TestWorld, spread.save(), 2));
    assert_eq!(restored.digest, alone.digest);
    assert_eq!(restored.census.credits, 123);
}

#[test]
fn a_misaddressed_input_or_timer_is_ignored() {
    for recipient in recipients() {
        let mut world = start(recipient, TestActor::Sender(Vec::new()), 1);
        world.submit(Tick(10), RECIPIENT, Input::Pin(true));
        let summary = finish(world);
        assert_eq!(summary.turns, 3, "the sender's start, the input and the timer");
        assert_eq!(summary.lost_mail, 0);
        assert_eq!(summary.events, 0);
    }
}

#[test]
fn mail_that_comes_back_unexpectedly_goes_to_lost_property() {
    let registrar = TestActor::Registrar(Box::default());
    let summary = finish(start(registrar, TestActor::Returner(valuable_mail()), 1));
    assert_eq!(summary.lost_mail, 3);
    assert_eq!(summary.census.credits, 123);
}
