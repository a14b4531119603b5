//! What a zone does with mail, inputs and timers that it does not take.

use orrery_kernel::{Genesis, Lockstep, World};

use super::*;

/// A world of one zone, which is sent a payment that only an owner could take.
#[derive(Clone)]
struct OneZone(Arc<ZoneRules>);

impl World for OneZone {
    type Protocol = GalaxyProtocol;
    type Actor = Zone;
    /// The credits in zones and in mail.
    type Census = u64;

    fn spawn(&self, _: SpawnSpec) -> Zone {
        panic!("this test spawns nothing")
    }

    fn take_turn(&self, zone: &mut Zone, inbox: impl Iterator<Item = Received>, turn: &mut Turn) {
        for received in inbox {
            if let Received::Start = received {
                turn.send(turn.id(), Mail::Payment(20));
                turn.send_back(turn.id(), Mail::Payment(3));
                PlayerMail::Enlist.send(turn.id(), turn);
                turn.set_timer(Tick(5), Timer::Accounts);
            }
            zone.receive(received, &self.0, turn);
        }
    }

    fn count_actor(zone: &Zone, credits: &mut u64) {
        *credits += zone.credits();
    }

    fn count_mail(mail: &Mail, credits: &mut u64) {
        if let Mail::Payment(paid) = mail {
            *credits += paid;
        }
    }
}

#[test]
fn a_zone_puts_misaddressed_mail_in_lost_property_and_ignores_other_actors_inputs_and_timers() {
    let Arena { rules, chart, tick_rate, zone, .. } = Arena::new("");
    let actor = ZoneId(0).actor();
    let mut genesis = Genesis::new(1, tick_rate);
    genesis.add(actor, zone);
    genesis.start(actor, Tick(0));
    let mut world = Lockstep::new(&OneZone(Arc::new(rules)), genesis.finish(chart), 1);
    world.submit(Tick(9), actor, Input::Steer(Box::new(Steering::TopUp(100))));

    assert_eq!(world.run_until(Tick(20)), Ok(Vec::new()));
    let summary = world.summarise();
    assert_eq!(summary.turns, 4, "the start, the mail, the timer and the input");
    assert_eq!(summary.lost_mail, 3);
    assert_eq!(summary.census, 23);
}
