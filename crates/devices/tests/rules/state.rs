//! Saves, replays and sleep.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::Goods;

use crate::rig::Rig;

const NETWORK: &str = "devices = [
        { name = 'vendor', prefab = 'StructureVendingMachine', slots = [{ good = 'ore', units = 5, count = 4 }], connections = ['valve'] },
        { name = 'valve', prefab = 'StructureChuteDigitalValve', connections = ['outlet'] },
        { name = 'outlet', prefab = 'StructureChuteOutlet' },
        { name = 'crier', prefab = 'Crier', connections = ['vendor'] },
    ]
    drivers = [
        { name = 'open', when = 'docked > 0', do = [{ set = 'valve.Open = 1', after = '2s' }, { set = 'valve.Open = 0', after = '9s' }] },
        { name = 'stow', while = 'outlet.slots > 0', do = [{ move = 'outlet', to = 'hold' }] },
        { name = 'refill', on_write = 'vendor.ExportCount', do = [{ move = 'stock.ore', units = 5, to = 'crier', after = '3s' }, { set = 'crier.Say = 7' }] },
    ]";

#[test]
fn private_counters_survive_a_checkpoint_clear_at_tick_0_and_replay() {
    const COUNTERS: &str = "vendor.counters.activations valve.counters.passed crier.counters.heard";
    let play = |rig: &mut Rig, ticks| {
        for _ in 0..ticks {
            rig.step(&["vendor.Activate = 1", "valve.Open = 1"]);
        }
        rig.read(COUNTERS)
    };
    let mut rig = Rig::new(NETWORK);
    let start = rig.save();
    assert_eq!(play(&mut rig, 3), "3 1 2");
    let checkpoint = rig.save();
    assert_eq!(play(&mut rig, 9), "12 1 2");
    let end = rig.save();

    rig.tick = 3;
    assert_eq!(rig.restore(&checkpoint).read(COUNTERS), "3 1 2");
    assert!(play(&mut rig, 9) == "12 1 2" && rig.save() == end);
    rig.tick = 0;
    assert_eq!(rig.restore(&start).read(COUNTERS), "0 0 0");
    assert!(play(&mut rig, 12) == "12 1 2" && rig.save() == end);
}

#[test]
fn a_network_that_sleeps_and_is_saved_goes_as_one_that_never_does() {
    const ALL: &str = "vendor.slots vendor.ExportCount valve.Open valve.slots outlet.slots crier.slots crier.counters.heard";
    for seed in 0..20 {
        let mut rng = Rng::new(seed, Id::root(0), "", Tick(0));
        let mut slept = 0;
        let mut stowed = 0;
        let [mut wakeful, mut sleepy] = [(); 2].map(|()| Rig::new(NETWORK));
        wakeful.network.trace();
        wakeful.station.stock = 40;
        sleepy.station.stock = 40;
        for tick in 0..400 {
            let roll = rng.below(60);
            for rig in [&mut wakeful, &mut sleepy] {
                match roll {
                    0..4 => _ = rig.write("vendor.Activate = 1"),
                    4 => _ = rig.write("valve.Open = 0"),
                    5 | 6 => rig.station.docked ^= 1,
                    7 | 8 => rig.station.room += 4,
                    _ => {}
                }
            }
            stowed += if (7..=8).contains(&roll) { 4 } else { 0 };
            wakeful.step(&[]);
            let saved = sleepy.save();
            if sleepy.restore(&saved).network.next_tick(tick, || (5..=8).contains(&roll))
                == Some(tick)
            {
                sleepy.tick = tick;
                sleepy.step(&[]);
            } else {
                slept += 1;
            }
            assert_eq!(
                (wakeful.read(ALL), &wakeful.station),
                (sleepy.read(ALL), &sleepy.station),
                "seed {seed}, tick {tick}"
            );
        }
        let mut goods = Goods::default();
        let station = &sleepy.station;
        sleepy.network.count_goods(&mut goods);
        assert_eq!(goods.total() + station.stock + stowed - station.room, 60, "seed {seed}");
        assert!(slept > 200 && !station.signals.is_empty(), "seed {seed}: {slept}");
    }
}
