//! A network with chips, through saves, sleep, and steps back and forth.

use orrery_devices::{Dormant, Network, Program, Stage, Stepper};
use orrery_kernel::{Digest, Id, Rng, Tick};

use crate::rig::Rig;

const NETWORK: &str = r#"devices = [
        { name = 'feeder', prefab = 'StructureCircuitHousing', pins = ['vendor', 'valve'], source = """
            yield
            l r0 db Docked
            beqz r0 0
            rand r1
            push r1
            mod sp sp 5
            s d0 Activate 1
            s db:0 Channel1 r1
            mul r1 r1 9
            sleep r1
            j 0""" },
        { name = 'keeper', prefab = 'StructureCircuitHousing', pins = ['valve'], source = """
            alias it r0
            l it db:0 Channel1
            alias it r1
            sgt it r0 0.4
            s d0 Open it
            yield
            j 0""" },
        { name = 'vendor', prefab = 'StructureVendingMachine', slots = [{ good = 'ore', units = 5, count = 9 }], connections = ['valve'] },
        { name = 'valve', prefab = 'StructureChuteDigitalValve', connections = ['outlet'] },
        { name = 'outlet', prefab = 'StructureChuteOutlet' },
        { name = 'crier', prefab = 'Crier' },
    ]
    drivers = [
        { name = 'stow', when = 'outlet.slots > 0', do = [{ move = 'outlet', to = 'stock', after = '2s' }, { set = 'crier.Say = 7' }] },
    ]"#;

fn digest(network: &Network) -> Digest {
    Digest::of(&Dormant::new(network.clone()))
}

/// What happens to the network from outside before a tick. Returns whether the berths have changed.
fn disturb(rig: &mut Rig, seed: u64, tick: u64) -> bool {
    let roll = Rng::new(seed, Id::root(0), "", Tick(tick)).below(60);
    match roll {
        0..4 => rig.station.docked ^= 1,
        4 => _ = rig.write("valve.Open = 0"),
        5 => _ = rig.write("feeder.On = 0"),
        6..9 => _ = rig.write("feeder.On = 1"),
        9 if tick > 40 => {
            let program = Program::compile("s d0 Open 1\nsleep 4\npop r0").unwrap();
            rig.network.load_program("keeper", program).unwrap();
        }
        _ => {}
    }
    roll < 4
}

#[test]
fn chips_that_sleep_and_are_restored_at_every_tick_go_as_those_that_never_are() {
    const ALL: &str = "feeder.line feeder.registers.r1 feeder.memory.1 keeper.line keeper.Error vendor.slots valve.Open";
    let mut slept = 0;
    for seed in 0..6 {
        let [mut plain, mut restored, mut sleepy] = [(); 3].map(|()| Rig::new(NETWORK));
        for tick in 0..100 {
            disturb(&mut plain, seed, tick);
            plain.step(&[]);
            disturb(&mut restored, seed, tick);
            let saved = restored.save();
            assert_eq!(
                digest(&restored.restore(&saved).step(&[]).network),
                digest(&plain.network),
                "{seed} {tick}"
            );
            let have_berths_changed = disturb(&mut sleepy, seed, tick);
            if sleepy.network.next_tick(tick, || have_berths_changed) == Some(tick) {
                sleepy.tick = tick;
                sleepy.step(&[]);
            } else {
                slept += 1;
            }
            assert_eq!(
                (sleepy.read(ALL), &sleepy.station),
                (plain.read(ALL), &plain.station),
                "{seed} {tick}"
            );
        }
    }
    assert!(slept > 200, "{slept}");
}

#[test]
fn any_walk_back_and_forth_equals_a_fresh_run_to_that_point() {
    const TICKS: u64 = 70;
    let mut passed = 0.0;
    for seed in 0..6 {
        let [mut fresh, mut recorded] = [(); 2].map(|()| Rig::new(NETWORK));
        let mut stepper = Stepper::attach(&mut recorded.network);
        // The digest after each entry. One that ends a tick must be that of the run without a journal.
        let mut digests = vec![digest(&fresh.network)];
        for tick in 0..TICKS {
            for rig in [&mut fresh, &mut recorded] {
                disturb(rig, seed, tick);
                rig.step(&[]);
            }
            stepper.collect(&mut recorded.network);
            while let Some(stepped) = stepper.forward() {
                digests.push(digest(stepper.network()));
                let is_end = stepped.stage == Stage::End;
                assert_eq!(
                    digests.last() == Some(&digest(&fresh.network)),
                    is_end,
                    "{seed} {tick}"
                );
            }
        }
        passed += fresh.read("valve.counters.passed").parse::<f64>().unwrap();
        let mut rng = Rng::new(seed, Id::root(0), "walk", Tick(0));
        let mut place = digests.len() - 1;
        for _ in 0..200 {
            let target = rng.below(digests.len());
            for _ in 0..place.abs_diff(target) {
                if target < place { stepper.back() } else { stepper.forward() }.unwrap();
            }
            place = target;
            assert_eq!(digest(stepper.network()), digests[place], "{seed} {place}");
        }
        while stepper.back().is_some() {}
        assert_eq!(digest(stepper.network()), digests[0]);
    }
    assert!(passed > 5.0, "the counters must have something to undo");
}
